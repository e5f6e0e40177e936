"""Fails unless Heat's own parser reads a template, and its own schemas know each resource's properties."""

import sys

from heat.common import template_format
from heat.engine import resources, template

FUNCTIONS = {"get_param": "parameters", "get_resource": "resources"}


def check(value, schema):
    """Holds a value to one property's schema."""
    if isinstance(value, dict) and value.keys() & FUNCTIONS.keys():
        ((function, name),) = value.items()
        assert name in document[FUNCTIONS[function]], f"{name} is not declared"
    elif isinstance(value, list):
        assert schema.type == "List", value
        for item in value if schema.schema else []:
            check(item, schema.schema[0])
    elif isinstance(value, dict):
        assert schema.type == "Map", value
        if schema.schema:
            check_all(value, schema.schema)
    else:
        assert schema.type == {str: "String", int: "Integer", bool: "Boolean"}[type(value)], value


def check_all(properties, schemas):
    for name, value in properties.items():
        check(value, schemas[name])
    for name, schema in schemas.items():
        assert name in properties or not schema.required, f"{name} is missing"


with open(sys.argv[1], encoding="utf-8") as file:
    document = template_format.parse(file.read())
template.Template(document).validate()
for resource in document["resources"].values():
    check_all(resource["properties"], resources.global_env().get_class(resource["type"]).properties_schema)
