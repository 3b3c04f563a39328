"""A current OpenAI model from the browser, on a platform whose `openai/` has only the Responses API."""

import pytest
from playwright.sync_api import expect

from tests.platform.running import Platform
from tests.support.openai_server import expert_model, failure, step_of
from tests.support.responses_server import ResponsesServer


@pytest.fixture(scope="module")
def openai(world):
    with ResponsesServer(expert_model(world, "stone_pickaxe")) as server:
        yield server
    assert server.violations == []


@pytest.fixture(scope="module")
def live(tmp_path_factory, openai):
    with Platform(tmp_path_factory.mktemp("models"), openai.environment) as platform:
        yield platform


def queue(page):
    page.goto("/new/benchmark/")
    page.check("[name=tasks][value=stone_pickaxe]")
    page.uncheck("[name=agents][value=expert]")
    page.get_by_label("Other agents").fill("openai/gpt-5.6-sol")
    page.get_by_label("Seeds").fill("1")
    page.get_by_role("button", name="Queue run").click()


@pytest.mark.slow
def test_it_wins_with_a_cost_and_a_refused_request_can_be_read(live, openai, page):
    queue(page)
    expect(page.locator("#verdict")).to_have_text("success")
    cost = f"${len(openai.requests) * (10 * 5 + 70 * 0.5 + 20 * 6.25 + 7 * 30) / 1e6:.5f}"
    expect(page.locator("#cost dd")).to_have_text(cost)
    expect(page.locator("#snapshots dd")).to_have_text("gpt-5.6-sol")
    expect(page.locator("#agent-version")).to_have_text("v1")
    page.get_by_role("link", name="Run 1").click()
    expect(page.locator(".facts")).to_contain_text(cost)
    expect(page.locator("tbody")).to_contain_text("openai/gpt-5.6-sol v1")
    page.goto("/leaderboard/")
    expect(page.locator("tr.agent")).to_contain_text(cost)

    plays = openai.model
    openai.model = lambda request: (
        failure(400, "<b>Bad</b> item.") if step_of(request) == 3 else plays(request)
    )
    queue(page)
    expect(page.locator("#notices")).to_contain_text("Attempt 2 broke off")
    live.sql("UPDATE runs_job SET not_before = '2000-01-01'")
    expect(page.locator("#ending dd")).to_have_text("Provider error")
    page.get_by_role("link", name="Read the request that the provider failed on").click()
    expect(page.locator("#transcript")).to_contain_text("Step 3 of")
    expect(page.locator("[data-part=reply]")).to_contain_text("<b>Bad</b> item.")
