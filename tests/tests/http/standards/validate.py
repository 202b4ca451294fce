"""Checks OpenAPI documents, and bodies against the responses that they document."""

import json
import sys

from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

with open(sys.argv[1], encoding="utf-8") as file:
    cases = json.load(file)

for case in cases:
    validate(case["document"])
    for schema, body in case["bodies"]:
        rooted = {**schema, "components": case["document"]["components"]}
        validator = Draft202012Validator(rooted, format_checker=Draft202012Validator.FORMAT_CHECKER)
        validator.validate(body)
        assert not validator.is_valid({}), f"{schema} demands nothing"
