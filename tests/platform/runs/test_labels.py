import pytest

from apps.runs import labels
from apps.runs.models import Run

pytestmark = pytest.mark.database

BENCHMARK = {"kind": "benchmark", "tasks": ["gather_wood"], "agents": ["expert"], "seeds": [1]}
FORM = BENCHMARK | {"seeds": "1-2", "actions": "tools", "world": "embedded"}


def labels_in(reply):
    return [reply.json()[name] for name in ("name", "tags", "notes")]


def test_a_run_is_queued_with_labels_changes_them_and_hands_two_to_its_rerun(api):
    given = {"name": " Night\n run ", "tags": ["Paper", "lr=0.1", "paper"], "notes": "One\r\ntwo"}
    reply = api.post("/api/v1/runs/", BENCHMARK | given, format="json")
    assert labels_in(reply) == ["Night run", ["lr=0.1", "paper"], "One\ntwo"]
    assert not given.keys() & reply.json()["parameters"].keys()
    path = f"/api/v1/runs/{reply.json()['id']}/"
    assert labels_in(api.patch(path, {"tags": ["final"]}, format="json")) == [
        "Night run",
        ["final"],
        "One\ntwo",
    ]
    assert labels_in(api.post(f"{path}rerun/")) == ["Night run", ["final"], ""]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tags": ["two words"]}, "A tag is one word"),
        ({"tags": ["x" * 41]}, "up to 40"),
        ({"tags": [f"t{number}" for number in range(21)]}, "no more than 20"),
        ({"tags": "paper"}, "Expected a list"),
        ({"name": "x" * 101}, "100 characters"),
        ({"notes": "x" * 10_001}, "10000 characters"),
        ({"status": "finished"}, "Unknown field"),
    ],
)
def test_bad_labels_are_refused_and_change_nothing(api, queue, given, message):
    run, body = queue(), {"name": "New"} | given
    for reply in (
        api.post("/api/v1/runs/", BENCHMARK | body, format="json"),
        api.patch(f"/api/v1/runs/{run.pk}/", body, format="json"),
    ):
        assert (reply.status_code, message in reply.text) == (400, True)
    assert Run.objects.get().name == ""


def test_only_its_owner_or_an_admin_labels_a_run(member_api, member, client, queue):
    others, own = queue(), queue(owner=member)
    replies = [
        member_api.patch(f"/api/v1/runs/{run.pk}/", {"name": "x"}, format="json") for run in (others, own)
    ]
    client.force_login(member)
    replies.append(client.post(f"/runs/{others.pk}/edit/", {"run-name": "x"}))
    assert [reply.status_code for reply in replies] == [403, 200, 403]


def test_the_forms_take_labels_and_keep_them_after_a_mistake(pages):
    page = pages.post("/new/benchmark/", FORM | {"run-name": "Kept", "run-tags": "a, b!"}).text
    assert ('value="Kept"' in page, "A tag is one word" in page, Run.objects.count()) == (True, True, 0)
    pages.post("/new/benchmark/", FORM | {"run-name": "Kept", "run-tags": "b, a"})
    edit = f"/runs/{Run.objects.get().pk}/edit/"
    assert 'value="a b"' in pages.get(edit).text
    page = pages.post(edit, {"run-name": "Changed", "run-tags": "c", "run-notes": "<b>Why"}, follow=True).text
    assert ("<h1>Changed</h1>" in page, "#c<" in page, "#a<" in page, "&lt;b&gt;Why" in page) == (1, 1, 0, 1)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("search=BASELINE", "a"),
        ("search=longer+prompt", "b"),
        ("search=baseline+prompt", ""),
        ("search=%23pap", "ab"),
        ("search=stone_pick", "b"),
        ("search=expert", "b"),
        ("search=bob", "b"),
        ("search=tasks", ""),
        ("search=%C3%BCbung", "b"),
        ("search=(.*", ""),
        ("search=%25", "a"),
        ("tag=Paper", "a"),
        ("owner=ada&kind=benchmark&status=queued", "a"),
    ],
)
def test_the_page_and_the_api_find_the_same_runs(api, pages, queue, member, query, expected):
    runs = {"a": queue(), "b": queue(["stone_pickaxe"], ["expert"], owner=member)}
    labels.label(runs["a"], "Baseline, 100%", ["paper"])
    labels.label(runs["b"], "", ["paper2"], "With a prompt that is longer. Übung")
    wanted = {runs[letter].pk for letter in expected}
    assert {run["id"] for run in api.get(f"/api/v1/runs/?{query}").json()["results"]} == wanted
    assert {run.pk for run in pages.get(f"/runs/?{query}").context["runs"]} == wanted
