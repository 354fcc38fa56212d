from tests.scheduler.board.calling import post
from tests.support.builder import human, problem, task

WORK = problem([human("Ann", duration_factors={"fit": 2})], [task("A", 10, "Ann")])


def test_methods_need_the_same_roles_as_over_grpc(server, create):
    about = {"siteId": create(WORK)}
    tokens = [None, *map(server.tokens.get, ["stranger", "Ann", "reader"])]
    assert [post(server.url, "GetSchedule", about, token)[0] for token in tokens] == [401, 403, 403, 200]


def test_signing_in_shows_the_plan(open_board, create):
    create(WORK)
    open_board("reader").get_by_text("A: Ann").wait_for()
