"""Schemathesis on every call of the OpenAPI schema. No worker runs, so nothing that it queues is played.

MINEYARD_FUZZ_EXAMPLES and MINEYARD_FUZZ_SEED make it longer, or another.
"""

import os
from collections import Counter

import hypothesis
import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from schemathesis import GenerationMode

from apps.datasets import publishing
from apps.datasets.models import Dataset
from mineyard_site.accounts.models import ApiToken
from tests.platform.datasets.rows import imported, row
from tests.platform.results import played, small_suite
from tests.platform.trainings import checkpoint_bytes, post_run, upload

EXAMPLES = int(os.environ.get("MINEYARD_FUZZ_EXAMPLES", "3"))
SEED = int(os.environ.get("MINEYARD_FUZZ_SEED", "1"))
# Made-up ids would nearly all end in a 404, before most of a view has run.
EXISTING = {"id": 1, "name": "gather_wood", "suite": "small"}


def fuzz(operation, mode, headers):
    replies = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(mode))
    def call(case):
        if len(replies) % 3 != 2 and case.path_parameters:
            case.path_parameters = {name: EXISTING.get(name, 1) for name in case.path_parameters}
        replies.append((case.call(headers=headers).status_code, case))

    call()
    return replies


@pytest.mark.database
@pytest.mark.slow
@pytest.mark.timeout(100 * EXAMPLES)
@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_no_call_ends_in_a_server_error(user, api, queue, settings):
    settings.API_CALLS_A_MINUTE = 10**6
    queue()
    small_suite()
    played("one", "11", "10")
    played("other", "10", "01")
    post_run(api)
    imported(user, [row(1), row(2)], EXISTING["name"])
    publishing.publish(user, Dataset.objects.get())
    upload(api, checkpoint_bytes())
    headers = {"Authorization": f"Token {ApiToken.issue(user)}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", WSGIHandler(), headers=headers)
    schema.config.generation.update(with_security_parameters=False)
    # What deletes goes last, so that the others still find their rows.
    operations = sorted(
        (each.ok() for each in schema.get_all_operations()), key=lambda each: each.method == "delete"
    )
    replies = []
    for operation in operations:
        replies += fuzz(operation, GenerationMode.POSITIVE, headers)
        if operation.body or operation.query:
            replies += fuzz(operation, GenerationMode.NEGATIVE, headers)
    statuses = Counter(status for status, _ in replies)
    print(f"{len(replies):,} requests to {len(operations)} calls: {dict(statuses)}")
    assert not (broken := [case.as_curl_command() for status, case in replies if status >= 500]), "\n".join(
        broken
    )
    assert {200, 201, 400, 404} <= set(statuses)
    assert not {401, 403, 429} & set(statuses)
