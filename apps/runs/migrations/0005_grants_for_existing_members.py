"""Shares the keys that are in use with a team's members, and charges the runs that are still queued."""

from typing import Any

from django.db import migrations


def grant_keys(apps: Any, _: Any) -> None:
    agents, endpoints, grants, runs = (
        apps.get_model("runs", name) for name in ("Agent", "Endpoint", "Grant", "Run")
    )
    known = list(endpoints.objects.order_by("pk"))
    models = set(agents.objects.filter(endpoint=None).exclude(model="").values_list("model", flat=True))
    for run in list(runs.objects.only("lineup", "status")):
        models.update(each["model"] for each in run.lineup.values() if "endpoint" not in each["settings"])
        if run.status in ("queued", "running"):
            chosen = dict(agents.objects.filter(spec__in=run.lineup).values_list("spec", "endpoint"))
            uses = {spec: _use(each, known, chosen.get(spec)) for spec, each in run.lineup.items()}
            runs.objects.filter(pk=run.pk).update(keys=uses)
    keys = {model.partition("/")[0] for model in models} | {f"endpoint/{each.pk}" for each in known}
    members = apps.get_model("auth", "User").objects.filter(is_active=True, is_staff=True, is_superuser=False)
    if members.exists():
        grants.objects.bulk_create(grants(key=key) for key in sorted(keys))


def _use(queued: dict[str, Any], endpoints: list[Any], chosen: int | None) -> dict[str, Any]:
    """A lineup has only an endpoint's address. `chosen` is the endpoint that its agent has now."""
    provider = queued["model"].partition("/")[0]
    key, title = provider, f"{provider} key"
    if address := queued["settings"].get("endpoint"):
        wanted = address["base_url"], address.get("key_variable", "")
        found = [each for each in endpoints if (each.base_url, each.key_variable) == wanted]
        found = [each for each in found or endpoints if each.pk == chosen] or found
        # No grant names an endpoint that is gone, so only an admin's run goes on.
        number, name = (found[0].pk, found[0].name) if found else (0, "of an earlier release")
        key, title = f"endpoint/{number}", f"endpoint {name}"
    priced = "input_price" not in queued["settings"]
    return {"key": key, "title": title, "model": queued["model"], "priced": priced}


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_grants_and_spending"), ("auth", "0012_alter_user_first_name_max_length")]
    operations = [migrations.RunPython(grant_keys, migrations.RunPython.noop)]
