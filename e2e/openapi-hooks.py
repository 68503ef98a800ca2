"""Steers schemathesis to things that exist, and away from addresses. openapi.test.ts writes the plan."""

import json
import re
from collections import Counter
from pathlib import Path

import schemathesis

PLAN = json.loads(Path("plan.json").read_text())
DURATION = re.compile(r"\d{1,9}(\.\d{1,3})?(ms|s|m|h|d)")
calls = Counter()


def name_of(case):
    return case.operation.definition.raw["operationId"]


def pinned(value, pins):
    """`value` with other text in each field that `pins` names, at any depth."""
    if isinstance(value, list):
        return [pinned(item, pins) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: pins[key] if key in pins and isinstance(item, str) else pinned(item, pins)
        for key, item in value.items()
    }


@schemathesis.hook
def before_load_schema(context, raw_schema):
    """Schemathesis cannot generate from the pattern of a name in a schema, so it gets a wider one."""
    pending = [raw_schema]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending.extend(node)
        elif isinstance(node, dict):
            if r"\p{Cc}" in str(node.get("pattern")):
                node["pattern"] = r"^[^\x00-\x1f]+$"
            pending.extend(node.values())


@schemathesis.hook
def before_call(context, case, kwargs):
    name = name_of(case)
    route = PLAN["routes"][name]
    calls[name] += 1
    # One call in four keeps its generated names.
    if calls[name] % 4:
        case.path_parameters = pinned(case.path_parameters, route["params"])
        case.body = pinned(case.body, route["body"])
    case.path_parameters = pinned(case.path_parameters, route["always"])
    case.body = pinned(case.body, PLAN["addresses"])
    # A wait that the caller asked for is no hang.
    timeout = (case.query or {}).get("timeout", "30s")
    if route["waits"] and isinstance(timeout, str) and DURATION.fullmatch(timeout):
        case.query = {**(case.query or {}), "timeout": "50ms"}
    case.headers["Authorization"] = f"Bearer {route['token']}"


@schemathesis.hook
def after_call(context, case, response):
    with open("answers.txt", "a") as answers:
        print(name_of(case), response.status_code, file=answers)
