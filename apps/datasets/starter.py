from apps.datasets import curation, imports, publishing
from apps.datasets.models import Dataset, Version
from mineyard.planning.starter import starter_samples, starter_verdict

NAME = "starter"
DESCRIPTION = "Generated from the rules. Every biome, structure and task is in it, and every path works."


def prepare() -> None:
    """Makes sure that the starter dataset is published, and that all verdicts are current.

    It runs at each start. After the first it costs two queries, unless an upgrade has changed the checker.
    """
    curation.recheck_outdated()
    if Version.objects.filter(dataset__name=NAME).exists():
        return
    dataset = Dataset.objects.filter(name=NAME, ready=True).first() or _imported()
    if dataset.owner_id is None:
        publishing.publish(None, dataset, note="As Mineyard generated it.")


def _imported() -> Dataset:
    # Its verdict comes with it, so that a first start need not compile the simulator.
    batch = imports.stage(
        None,
        NAME,
        starter_samples(),
        "the generator",
        description=DESCRIPTION,
        check=lambda _: starter_verdict(),
    )
    return imports.accept(batch)
