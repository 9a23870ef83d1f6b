"""The OpenAPI document, its page, and generated calls of everything in it."""

import json
import re

import jsonschema_rs
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.bench import BEARER, TOKEN


@pytest.fixture
def document(stranger):
    return stranger.get("/openapi.json").json()


def test_every_call_is_described_with_a_valid_example_of_all_that_it_takes_and_gives(document):
    operations = [each for methods in document["paths"].values() for each in methods.values()]
    assert [each["operationId"] for each in operations if not each.get("description")] == []
    bodies = json.dumps([[each.get("requestBody"), each["responses"]] for each in operations])
    for reference in sorted(set(re.findall(r"#/components/schemas/[\w-]+", bodies))):
        schema = document["components"]["schemas"][reference.rpartition("/")[2]]
        assert schema.get("examples"), f"{reference} has no example"
        jsonschema_rs.validate(
            {"$ref": reference, "components": document["components"]}, schema["examples"][0]
        )


def test_the_docs_page_calls_the_api_and_loads_nothing_from_elsewhere(address, page):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(f"{address}/docs#/cell/read_state")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.get_by_label("auth-bearer-value").fill(TOKEN)
    for name in ("Apply credentials", "Close", "Try it out", "Execute"):
        page.get_by_role("button", name=name).last.click()
    expect(page.locator(".live-responses-table")).to_contain_text('"mode": "idle"')
    assert [url for url in urls if not url.startswith((address, "data:"))] == []


def test_no_generated_call_gets_a_server_error(address, bench):
    api = schemathesis.openapi.from_url(f"{address}/openapi.json").exclude(path="/events")
    calls = [
        result.ok().as_strategy(generation_mode=mode)
        for result in api.get_all_operations()
        for mode in schemathesis.GenerationMode
    ]

    @given(st.one_of(calls))
    @settings(max_examples=250, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    def call(case):
        bench.cell.reset()
        checks = [not_a_server_error, response_schema_conformance]
        case.call_and_validate(headers=BEARER, checks=checks)

    call()
