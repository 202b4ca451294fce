include!("../fixtures/hidden_title.rs");

pub fn read(permit: Permit<doc::Read>) -> Doc {
    permit.into_parts().1
}
