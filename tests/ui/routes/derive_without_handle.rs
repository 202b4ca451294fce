use permdock_axum::prelude::*;

#[derive(PermDockState)]
#[permdock(subject = |_: ()| payouts::Subject::anonymous())]
struct App;
