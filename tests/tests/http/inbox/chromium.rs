//! A headless Chromium without JavaScript, driven through WebDriver.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

const TAB: char = '\u{e004}';
const ENTER: char = '\u{e007}';

pub struct Chromium {
    driver: Child,
    client: reqwest::Client,
    url: String,
    _profile: TempDir,
}

impl Chromium {
    pub async fn start() -> Self {
        let mut command = Command::new(on_path("chromedriver"));
        let mut driver = command.arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        std::thread::spawn(move || lines.count());

        let profile = TempDir::new().unwrap();
        let folder = format!("--user-data-dir={}", profile.path().display());
        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--hide-scrollbars",
            "--disable-quic",
            "--no-first-run",
            "--no-proxy-server",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            // The browser exits when this pipe closes, so it cannot outlive its driver.
            "--remote-debugging-pipe",
            &folder,
        ];
        if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
            args.push("--no-sandbox");
        }
        let prefs = json!({ "profile.managed_default_content_settings.javascript": 2 });
        let options = json!({ "binary": on_path("chromium"), "args": args, "prefs": prefs });
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let url = format!("http://127.0.0.1:{}/session", port.expect("chromedriver has no port"));
        let mut browser = Self { driver, client, url, _profile: profile };
        let wanted =
            json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": options } } });
        let started = browser.post("", wanted).await;
        browser.url += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    pub async fn open(&self, url: &str) {
        self.post("/url", json!({ "url": url })).await;
    }

    /// Presses Tab until the focus is on something whose accessible name starts with `name`.
    pub async fn tab_to(&self, name: &str) {
        for _ in 0..40 {
            self.press(&TAB.to_string()).await;
            let focused = element(&self.get("/element/active").await);
            let label = self.get(&format!("{focused}/computedlabel")).await;
            if label.as_str().is_some_and(|label| label.starts_with(name)) {
                return;
            }
        }
        panic!("the keyboard does not reach {name:?}");
    }

    pub async fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        let actions: Vec<Value> = keys.chars().flat_map(stroke).collect();
        let keyboard = json!({ "type": "key", "id": "keyboard", "actions": actions });
        self.post("/actions", json!({ "actions": [keyboard] })).await;
    }

    /// Activates a control by keyboard, and waits for a page that says `expected`.
    pub async fn choose(&self, name: &str, expected: &str) {
        self.tab_to(name).await;
        self.press(&ENTER.to_string()).await;
        let mut source = Value::Null;
        for _ in 0..200 {
            source = self.send(self.client.get(format!("{}/source", self.url))).await;
            if source.as_str().is_some_and(|source| source.contains(expected)) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("no {expected:?} after {name:?}: {source}");
    }

    /// Reads something of the first element that matches, such as `css/color`.
    pub async fn read(&self, selector: &str, what: &str) -> Value {
        let found = self.post("/element", json!({ "using": "css selector", "value": selector }));
        self.get(&format!("{}/{what}", element(&found.await))).await
    }

    pub async fn emulate(&self, width: u32, height: u32, scheme: &str) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1.5, "mobile": false });
        let media = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        for (name, params) in [("setDeviceMetricsOverride", size), ("setEmulatedMedia", media)] {
            let command = json!({ "cmd": format!("Emulation.{name}"), "params": params });
            self.post("/goog/cdp/execute", command).await;
        }
    }

    /// Saves one into the folder that `PERMDOCK_SCREENSHOTS` names, if it is set.
    pub async fn screenshot(&self, name: &str) {
        if let Some(folder) = std::env::var_os("PERMDOCK_SCREENSHOTS") {
            let png = BASE64_STANDARD.decode(self.get("/screenshot").await.as_str().unwrap());
            std::fs::write(Path::new(&folder).join(name), png.unwrap()).unwrap();
        }
    }

    pub async fn quit(self) {
        self.send(self.client.delete(&self.url)).await;
    }

    async fn get(&self, path: &str) -> Value {
        checked(self.send(self.client.get(format!("{}{path}", self.url))).await)
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        checked(self.send(self.client.post(format!("{}{path}", self.url)).json(&body)).await)
    }

    async fn send(&self, request: reqwest::RequestBuilder) -> Value {
        request.send().await.unwrap().json::<Value>().await.unwrap()["value"].take()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}

fn checked(value: Value) -> Value {
    assert!(value.get("error").is_none(), "{}", value["message"]);
    value
}

fn element(reference: &Value) -> String {
    let id = reference.as_object().unwrap().values().next().unwrap();
    format!("/element/{}", id.as_str().unwrap())
}

fn on_path(program: &str) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    let found = std::env::split_paths(&folders).map(|it| it.join(program)).find(|it| it.is_file());
    found.unwrap_or_else(|| panic!("install {program}, and put it on PATH"))
}
