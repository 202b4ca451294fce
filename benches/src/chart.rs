//! Nanoseconds per decision as an SVG: one row for each contender, on a logarithmic axis.

use std::cell::RefCell;

use crate::Result;

type Group = (&'static str, Vec<(&'static str, f64)>);

thread_local! {
    static GROUPS: RefCell<Vec<Group>> = const { RefCell::new(Vec::new()) };
}

const WIDTH: usize = 720;
const TOP: usize = 44;
const ROW: usize = 20;

pub fn add(title: &'static str, times: impl Iterator<Item = (&'static str, f64)>) {
    GROUPS.with_borrow_mut(|groups| groups.push((title, times.collect())));
}

fn x(nanoseconds: f64) -> f64 {
    180.0 + 125.0 * nanoseconds.log10()
}

pub fn svg() -> Result<String> {
    let groups = GROUPS.take();
    if groups.is_empty() {
        return Err("the chart shows the `can` sections, and none of them ran".into());
    }
    let (mut rows, mut y) = (String::new(), TOP);
    for (title, times) in groups {
        y += ROW + 6;
        rows += &format!("<text x='16' y='{y}' font-weight='bold'>{title}</text>\n");
        for (name, time) in times {
            y += ROW;
            let (x, middle) = (x(time), y - 4);
            let colour = if name.starts_with("PermDock") { "#0969da" } else { "#6e7781" };
            let decimals = usize::from(time < 100.0);
            rows += &format!(
                "<text x='28' y='{y}'>{name}</text>\
                 <path d='M180 {middle}H{x:.0}' stroke='#d0d7de' stroke-dasharray='2 3'/>\
                 <circle cx='{x:.0}' cy='{middle}' r='5' fill='{colour}'/>\
                 <text x='{x:.0}' dx='10' y='{y}'>{time:.decimals$}</text>\n"
            );
        }
    }
    let (bottom, height) = (y + 12, y + 44);
    let tick = |nanoseconds: u32| {
        let x = x(nanoseconds.into());
        format!(
            "<path d='M{x} {TOP}V{bottom}' stroke='#e4e8ec'/>\
             <text x='{x}' y='{bottom}' dy='16' text-anchor='middle'>{nanoseconds}</text>\n"
        )
    };
    let axis = [1, 10, 100, 1_000, 10_000].map(tick).concat();
    Ok(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
         font-family='sans-serif' font-size='13' fill='#1f2328'>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n\
         <text x='16' y='26' font-size='15' font-weight='bold'>\
         Nanoseconds per decision, input prebuilt (logarithmic; lower is faster)</text>\n\
         {axis}{rows}</svg>\n"
    ))
}
