import base64
from urllib.parse import quote

from google.rpc.error_details_pb2 import BadRequest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cotakt_models.errors import Fault
from cotakt_scheduler.server.service.statuses import bad_request

GRPC_METADATA_LIMIT = 8192
OTHER_HEADERS = 400

texts = st.builds(str.__mul__, st.text(max_size=5), st.sampled_from([1, 10, 1000]))


def listed(status):
    request = BadRequest()
    assert status.details[0].Unpack(request)
    return [Fault(each.field, each.description) for each in request.field_violations]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.builds(Fault, texts, texts), min_size=1, max_size=5), st.sampled_from([1, 100]))
@example([Fault("工" * 500, "工" * 500), Fault("", "x")], 2000)
def test_any_faults_fit_in_the_metadata_however_it_is_encoded(faults, repeats):
    status = bad_request(faults * repeats)
    size = len(base64.b64encode(status.SerializeToString())) + len(quote(status.message))
    assert size + OTHER_HEADERS < GRPC_METADATA_LIMIT
    assert listed(status)


def test_dozens_of_ordinary_faults_are_all_listed_in_order():
    faults = [
        Fault(f"problem.tasks[{index}].modes[0].duration", "must not be negative") for index in range(50)
    ]
    assert listed(bad_request(faults)) == faults
