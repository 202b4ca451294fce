use permdock_core::testing::matrix;

use crate::test_support::policy::All;

#[test]
fn a_cell_follows_inheritance_wildcards_asks_and_waivers() {
    let expected = "\
| permission  | (anonymous) | (no role) | writer | editor | intern | banned |
| ----------- | ----------- | --------- | ------ | ------ | ------ | ------ |
| doc.read    | yes         | yes       | yes    | yes    | yes    | no     |
| doc.edit    | no          | no        | yes/no | yes/no | ask/no | no     |
| doc.publish | no          | no        | ask    | yes    | ask    | no     |
| doc.burn    | no          | no        | no     | ask/no | no     | no     |
| doc.flag    | no          | ask       | ask    | ask    | ask    | no     |
| doc.inspect | no          | no        | yes/no | yes/no | yes/no | no     |
";
    assert_eq!(matrix(All), expected);
}
