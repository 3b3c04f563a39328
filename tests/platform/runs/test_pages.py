import pytest
from django.contrib import admin
from django.urls import reverse

from apps.runs import catalog
from apps.runs.models import Run
from mineyard.tasks import parse_task
from tests.support.traces import Story

NEW = "/new/benchmark/"
FORM = {"tasks": ["gather_wood"], "agents": ["expert"], "seeds": "1", "actions": "tools"}
MARKUP = "</script><img src=x onerror=alert(1)>"


def test_the_form_queues_a_run_and_leads_to_it(pages):
    reply = pages.post(NEW, FORM | {"seeds": "1 - 3, 7 2", "other_agents": "random", "actions": "skills"})
    run = Run.objects.get()
    assert reply.url == f"/runs/{run.pk}/"
    expected = {
        "tasks": ["gather_wood"],
        "agents": ["expert", "random"],
        "seeds": [1, 2, 3, 7],
        "actions": "skills",
    }
    assert run.parameters == expected
    assert pages.post(NEW, FORM).url.startswith("/episodes/")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tasks": []}, "Pick at least one task."),
        ({"agents": []}, "Pick or name at least one agent."),
        ({"other_agents": "wizard"}, "wizard"),
        ({"seeds": "5-1"}, "is not a seed"),
        ({"seeds": "-1"}, "is not a seed"),
        ({"seeds": ","}, "1 to 10,000 episodes"),
        ({"seeds": "0-999999999999"}, "at most 10,000 episodes"),
        ({"seeds": str(2**53)}, "The largest seed"),
    ],
)
def test_the_form_explains_a_mistake_and_keeps_the_input(pages, changes, message):
    page = pages.post(NEW, FORM | changes).text
    assert message in page.partition("errorlist")[2].partition("</ul>")[0]
    assert f'name="seeds" value="{(FORM | changes)["seeds"]}"' in page
    assert not Run.objects.exists()


@pytest.mark.parametrize("path", ["/runs/", "/episodes/", "/leaderboard/"])
def test_an_empty_list_says_how_to_fill_it(pages, path):
    assert "Run a benchmark" in pages.get(path).text


def test_cancel_and_rerun_from_the_list(pages, queue):
    run = queue(seeds=[1, 2])
    assert f"/runs/{run.pk}/cancel/" in pages.get("/runs/").text
    reply = pages.post(f"/runs/{run.pk}/cancel/", headers={"Referer": "http://testserver/runs/"}, follow=True)
    assert f"/runs/{run.pk}/rerun/" in reply.text
    assert "2 queued" in pages.post(f"/runs/{run.pk}/rerun/", follow=True).text


def test_every_page_shows_text_as_text(pages, record, user):
    task = {"id": "odd", "title": MARKUP, "goal": MARKUP, "success": {"inventory": {"dirt": 1}}}
    task = parse_task(task | {"milestones": [{"item": "dirt", "label": MARKUP}]}, "test")
    catalog.save_task(task, user)
    episode = record(Story(task).do(MARKUP, {MARKUP: MARKUP}).trace(), agent_settings={"prompt": MARKUP})
    Run.objects.update(error=MARKUP)
    paths = ["/", "/runs/", f"/runs/{episode.run_id}/", f"/episodes/{episode.pk}/", "/leaderboard/"]
    paths += [f"/episodes/?agent={MARKUP}"]
    for model in admin.site._registry:
        view = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        paths += [reverse(f"{view}_changelist")]
        paths += [reverse(f"{view}_change", args=[row.pk]) for row in model.objects.order_by("-pk")[:2]]
    for path in paths:
        reply = pages.get(path)
        assert (reply.status_code, "<img src=x" in reply.text) == (200, False), path
