PYTHON ?= $(shell command -v python3.11 || command -v python3)
PORT ?= 8000
BIN := .venv/bin

.PHONY: run server test test-server walkthroughs lint

run: .venv/runtime
	@exec $(BIN)/python manage.py up --port $(PORT)

# A team's server, in Docker: make server DOMAIN=sage.example.org
server: .env
	docker compose up --build --wait
	@docker compose logs --no-log-prefix --tail 2 prepare

RANDOM_TEXT := $$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')

.env:
	@printf %s '$(DOMAIN)' | grep -Eqx '[[:alnum:].-]+' || \
		{ echo "Give the host name alone: make server DOMAIN=sage.example.org" >&2; exit 1; }
	@umask 077; printf '%s\n' "SAGE_DOMAIN=$(DOMAIN)" \
		"POSTGRES_PASSWORD=$(RANDOM_TEXT)" "REDIS_PASSWORD=$(RANDOM_TEXT)" > $@

# A process for each core, so torch gets one thread in each.
ONE_THREAD := env OMP_NUM_THREADS=1 $(BIN)/python
PYTEST := -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal
# SlipCover hardly slows the tests. Numba cannot compile code that it has instrumented.
COVERAGE := -m slipcover --branch --skip-covered \
	--source sage_web,counseling,simulation,review --omit '*/migrations/*,*/local/kernels.py,*/local/simd.py'

test: .venv/development
	$(ONE_THREAD) $(COVERAGE) $(PYTEST)

# The manual's walk-throughs, on what is committed. `make test` runs them from a wheel alone.
walkthroughs: .venv/development
	INSTALL_FROM="clone wheel git" $(BIN)/pytest tests/browser/test_walkthroughs.py

# What depends most on the database, again on a scratch PostgreSQL and Redis.
# SERVER_TESTS=tests runs everything there.
SERVER_TESTS ?= tests/sage_web/test_server.py tests/sage_web/test_races.py \
	tests/sage_web/backups/test_commands.py tests/sage_web/backups/test_upgrade.py \
	tests/sage_web/notifications tests/counseling/chat tests/counseling/test_search.py \
	tests/protection/test_deleting.py tests/review/annotating/test_sessions.py tests/review/cases \
	tests/review/terms tests/review/studies/test_rating.py tests/review/suggesting/test_learning.py

test-server: .venv/development
	$(BIN)/python -m benchmarks.server.services $(ONE_THREAD) $(PYTEST) $(SERVER_TESTS)

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/runtime: requirements.txt | $(BIN)/pip
	@echo "Installing the dependencies, which takes a few minutes the first time."
	$(BIN)/pip install --quiet --requirement requirements.txt
	@touch $@

.venv/development: requirements-dev.txt .venv/runtime
	$(BIN)/pip install --quiet --requirement requirements.txt --requirement requirements-dev.txt
	@touch $@
