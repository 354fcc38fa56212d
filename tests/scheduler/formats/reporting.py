import pytest

from cotakt_models.errors import InputError


def faults_of(action, *arguments):
    """The faults for which an action refuses its input, as causes by place."""
    with pytest.raises(InputError) as error:
        action(*arguments)
    return dict(error.value.faults)
