include!("../fixtures/hidden_title.rs");

pub fn read(permit: Permit<doc::Read>) -> usize {
    permit.title.len()
}
