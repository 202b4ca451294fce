//! Writes diagnostics so that they change with neither the machine nor the line numbers of any file
//! but the case.

use std::path::Path;

pub fn of(case: &Path, diagnostics: &[String]) -> String {
    let case = slashed(case);
    let diagnostics: Vec<_> =
        diagnostics.iter().map(|text| shortened(&normalized(&case, text))).collect();
    diagnostics.join("\n")
}

/// Gives the margin two columns, and keeps line numbers only where the case is quoted.
fn normalized(case: &str, diagnostic: &str) -> String {
    let arrow = diagnostic.lines().find(|line| line.trim_start().starts_with("--> "));
    let margin = arrow.map_or(0, |line| line.len() - line.trim_start().len());
    let (mut in_heading, mut quotes_case) = (true, true);
    let mut normalized = String::new();
    for line in diagnostic.trim_end().lines() {
        let (number, rest) = line.split_at_checked(margin).unwrap_or(("", line));
        let location = ["--> ", "::: "].into_iter().find(|mark| rest.starts_with(mark));
        let line = if line.starts_with(char::is_alphabetic) {
            (in_heading, quotes_case) = (true, true);
            line.to_owned()
        } else if let Some(mark) = location {
            let place = slashed(Path::new(&rest[mark.len()..]));
            (in_heading, quotes_case) = (false, place.starts_with(case));
            format!("  {mark}{}", if quotes_case { place } else { other_file(&place) })
        } else if in_heading && !rest.starts_with(" |") && !rest.starts_with(" =") {
            line.to_owned()
        } else if let Some(gap) = line.strip_prefix("...") {
            format!("...  {}", gap.get(margin..).unwrap_or_default())
        } else {
            in_heading = false;
            format!("{:>2}{rest}", if quotes_case { number.trim() } else { "" })
        };
        normalized += line.trim_end();
        normalized.push('\n');
    }
    normalized
}

/// The file of a `path:line:column`.
fn other_file(place: &str) -> String {
    let path = place.rsplitn(3, ':').last().unwrap();
    if let Some((_, fixture)) = path.rsplit_once("/fixtures/") {
        format!("tests/ui/fixtures/{fixture}")
    } else if !Path::new(path).has_root() {
        path.to_owned()
    } else {
        format!("$DEPENDENCY/{}", path.rsplit('/').next().unwrap())
    }
}

/// Cuts each list of the types that implement a trait, which any dependency can lengthen.
fn shortened(diagnostic: &str) -> String {
    const INDENT: &str = "             ";
    const KEPT: usize = 8;
    // How many types have been listed, while in such a list.
    let mut listed = None;
    let mut shortened = String::new();
    for line in diagnostic.lines() {
        listed = match listed {
            Some(count) if line.starts_with(INDENT) => Some(count + 1),
            _ => line.contains("the following other types implement trait").then_some(0),
        };
        match listed {
            Some(count) if count == KEPT + 1 => shortened += &format!("{INDENT}and others\n"),
            Some(count) if count > KEPT => {}
            _ => shortened += &format!("{line}\n"),
        }
    }
    shortened
}

fn slashed(path: &Path) -> String {
    path.to_str().unwrap().replace('\\', "/")
}
