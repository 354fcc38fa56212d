"""What one cell or ward is made of, and the work that passes through it."""

from typing import NamedTuple


class Staff(NamedTuple):
    name: str
    skills: tuple[str, ...]
    human: bool = True
    speed: float = 1.3
    changeover: int = 0
    roams: bool = False  # On a shared site it also serves the next unit.


class Station(NamedTuple):
    name: str
    capacity: int = 0  # Without one it is only a place.
    places: int = 1  # Each job keeps to one of them.
    central: bool = False  # On a shared site, neighbouring units use the same one.


class ModeTemplate(NamedTuple):
    """A mode: the skill of each seat, the time relative to the step's, and the strain for each minute."""

    skills: tuple[str, ...]
    time: float = 1.0
    strain: float = 0.0


class Step(NamedTuple):
    name: str
    station: str
    minutes: tuple[float, float]
    modes: tuple[ModeTemplate, ...]
    after: tuple[str, ...] = ()
    chance: float = 1.0
    rest: int = 0  # Seconds after the steps before it.
    perishable: bool = False  # It may not wait long for its turn.
    overlaps: bool = False  # With all rules, it follows the start of the steps before it.
    batched: bool = False  # With all rules, its time depends on a quantity.
    pausable: bool = False


class Blueprint(NamedTuple):
    name: str
    unit: str
    job: str
    staff: tuple[Staff, ...]
    stations: tuple[Station, ...]
    steps: tuple[Step, ...]
    closing: str  # With all rules, the milestone that ends a job.
    certified: str  # With all rules, the skill that some hold for a period only.
    arrival: float = 720  # The mean seconds between two jobs in a unit: a little less than it needs.
    allowance: float = 2  # A job is due after one to this many times its work.


_CARRY = (ModeTemplate(("transport",), 1.2), ModeTemplate(("assembly",), 0.9, strain=0.5))
_BUILD = (
    ModeTemplate(("assembly",), strain=0.3),
    ModeTemplate(("handling",), 1.35),
    ModeTemplate(("assembly", "handling"), 0.6, strain=0.1),
)

FACTORY = Blueprint(
    name="factory",
    unit="cell",
    job="order",
    staff=(
        Staff("fitter", ("assembly", "soldering")),
        Staff("technician", ("assembly", "soldering", "testing")),
        Staff("tester", ("assembly", "testing"), roams=True),
        Staff("cobot-a", ("handling",), human=False, speed=0, changeover=90),
        Staff("cobot-b", ("handling",), human=False, speed=0, changeover=150),
        Staff("cart", ("transport",), human=False, speed=0.9, roams=True),
    ),
    stations=(
        Station("rack"),
        Station("bench", capacity=3),
        Station("jig", capacity=1),
        Station("booth", capacity=1),
        Station("rig", capacity=1, central=True),
        Station("bay"),
    ),
    steps=(
        Step("pick", "rack", (3, 7), _CARRY),
        Step("mount", "bench", (6, 18), _BUILD, after=("pick",), batched=True),
        Step(
            "solder",
            "bench",
            (5, 14),
            (ModeTemplate(("soldering",), strain=0.2),),
            ("pick",),
            0.7,
            pausable=True,
        ),
        Step(
            "align",
            "jig",
            (5, 11),
            (
                ModeTemplate(("assembly", "handling"), strain=0.2),
                ModeTemplate(("assembly", "assembly"), 1.15, strain=0.6),
            ),
            after=("mount", "solder"),
        ),
        Step(
            "seal",
            "booth",
            (3, 7),
            (ModeTemplate(("handling",)), ModeTemplate(("assembly",), 1.3, 0.3)),
            ("align",),
            0.6,
        ),
        Step("clamp", "jig", (2, 4), _BUILD[:2], after=("seal",), chance=0.7, perishable=True),
        Step("test", "rig", (4, 9), (ModeTemplate(("testing",), strain=0.1),), after=("clamp",), rest=300),
        Step("box", "bay", (3, 7), _CARRY, after=("test",), overlaps=True, batched=True),
    ),
    closing="ship",
    certified="testing",
)

_DELIVER = (ModeTemplate(("delivery",), 1.4), ModeTemplate(("care",), strain=0.1))

HOSPITAL = Blueprint(
    name="hospital",
    unit="ward",
    job="patient",
    staff=(
        Staff("nurse-a", ("nursing", "care", "medication")),
        Staff("nurse-b", ("nursing", "care", "medication")),
        Staff("nurse-c", ("nursing", "care"), changeover=45),
        Staff("doctor", ("medicine",), roams=True),
        Staff("porter", ("care",)),
        Staff("courier", ("delivery",), human=False, speed=0.8, changeover=60, roams=True),
    ),
    stations=(
        Station("bed", places=6),
        Station("desk"),
        Station("lab"),
        Station("dispensary"),
        Station("scanner", capacity=1, central=True),
    ),
    steps=(
        Step("triage", "bed", (5, 12), (ModeTemplate(("nursing",), strain=0.3),)),
        Step("sample", "bed", (3, 6), (ModeTemplate(("nursing",), strain=0.2),), ("triage",), 0.8),
        Step("carry", "lab", (3, 6), _DELIVER, ("sample",), 0.8, perishable=True),
        Step(
            "image",
            "scanner",
            (8, 16),
            (ModeTemplate(("care", "care"), 0.8, strain=0.5), ModeTemplate(("care", "delivery"), strain=0.3)),
            after=("triage",),
            chance=0.45,
        ),
        Step(
            "consult",
            "bed",
            (5, 12),
            (ModeTemplate(("medicine",), strain=0.3),),
            ("carry", "image"),
            rest=480,
        ),
        Step("collect", "dispensary", (3, 7), _DELIVER, ("consult",), 0.8, batched=True),
        Step(
            "dose", "bed", (4, 9), (ModeTemplate(("medication",), strain=0.3),), ("collect",), perishable=True
        ),
        Step("chart", "desk", (5, 12), (ModeTemplate(("care",)),), ("dose",), overlaps=True, pausable=True),
    ),
    closing="discharge",
    certified="medication",
)
