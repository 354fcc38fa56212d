# Each target sets up .venv by itself. Choose its interpreter with `make PYTHON=python3.12 ...`.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
PROTO_OUT ?= proto
WARM = NUMBA_BOUNDSCHECK=1 $(BIN)/python -c "from cotakt_scheduler.solving import warmup; warmup.$(1)"
# Python then compiles what is imported, once. Left to pip, it would compile far more.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test compiled lint proto proto-current bench constraints

demo: .venv/.product
	$(BIN)/python examples/demo.py build/demo

# The tests fill both cores, so the libraries' own threads would only spin.
test: compiled
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

# Once and on two cores, rather than in each process that the tests start.
compiled: .venv/.dev
	$(call WARM,warm_up_timetables()) & $(call WARM,warm_up_orders(risk=True)) && wait $$!

lint: .venv/.dev proto-current
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto

proto: .venv/.dev
	$(BIN)/python -m grpc_tools.protoc --proto_path=proto \
		--python_out=$(PROTO_OUT) --pyi_out=$(PROTO_OUT) proto/cotakt/v1/*.proto
	$(BIN)/python -m grpc_tools.protoc --proto_path=proto \
		--plugin=protoc-gen-mypy_grpc=$(BIN)/protoc-gen-mypy_grpc \
		--grpc_python_out=$(PROTO_OUT) --mypy_grpc_out=quiet:$(PROTO_OUT) proto/cotakt/v1/*_service.proto

proto-current: .venv/.dev
	@rm -rf build/proto && mkdir -p build/proto
	@$(MAKE) --silent proto PROTO_OUT=build/proto
	@diff --exclude='*.proto' --exclude='__*' build/proto/cotakt/v1 proto/cotakt/v1 \
		|| { echo "The generated code is out of date: run 'make proto'."; exit 1; }

bench: .venv/.bench
	@test -n "$(NAME)" || { echo "Name a module of tests/benchmarks, as in 'make bench NAME=engine'."; exit 2; }
	$(BIN)/python -m tests.benchmarks.$(NAME) $(ARGS)

# Pins what .venv holds. Upgrade a package there first, then run this and the tests.
constraints: .venv/.dev .venv/.bench
	{ echo "# The versions that CI tests. Written by 'make constraints'."; \
		$(BIN)/python -m pip freeze --exclude-editable | sed "s/+cpu$$//"; } > constraints.txt
	@touch $^

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[learning]'
	@touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@ .venv/.product
