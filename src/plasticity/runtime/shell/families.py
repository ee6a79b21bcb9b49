"""Commands that do one job. A check names a family as `@test`. The hook never loads this."""

from plasticity.runtime.shell import options, programs

_SCRIPT_RUNNERS = ("npm run", "pnpm run", "yarn run", "bun run", "deno task", "composer run")
_TASK_RUNNERS = ("make", "just", "task", "mise run", "turbo run", "turbo", "nx", "rake", "poe")


def _family(commands: str, tasks: str = "") -> tuple[str, ...]:
    """`tasks` are the usual names of a project's own scripts for the job."""
    runners = (*_SCRIPT_RUNNERS, *_TASK_RUNNERS)
    return (*commands.split(", "), *(f"{run} {task}" for task in tasks.split() for run in runners))


FAMILIES = {
    "test": _family(
        "pytest, unittest, tox, nox, hatch test, manage.py test, jest, vitest, mocha, ava, "
        "playwright test, cypress run, bun test, deno test, node --test, ng test, go test, "
        "gotestsum, cargo test, cargo nextest run, mvn test, mvn verify, mvn package, mvn install, "
        "gradle test, gradle check, gradle build, sbt test, dotnet test, rspec, rails test, "
        "phpunit, pest, artisan test, composer test, mix test, swift test, xcodebuild test, "
        "flutter test, dart test, ctest, meson test, bazel test, zig build test, cabal test, "
        "stack test, bats, make check",
        "test*",
    ),
    "lint": _family(
        "ruff check, flake8, pylint, eslint, biome check, biome lint, biome ci, oxlint, stylelint, "
        "next lint, deno lint, golangci-lint run, go vet, staticcheck, cargo clippy, rubocop, "
        "standardrb, phpcs, phpstan, ktlint, detekt, swiftlint, shellcheck, mix credo, "
        "clang-tidy, dart analyze, flutter analyze, pre-commit run, prek run",
        "lint*",
    ),
    "format": _family(
        "ruff format, black, isort, yapf, prettier, biome format, biome check, dprint fmt, "
        "deno fmt, gofmt, gofumpt, goimports, go fmt, cargo fmt, rustfmt, clang-format, "
        "dotnet format, mix format, dart format, swiftformat, terraform fmt, zig fmt, shfmt, "
        "php-cs-fixer, pint, gradle spotlessApply, mvn spotless:apply, pre-commit run, prek run",
        "format* fmt*",
    ),
    "typecheck": _family(
        "mypy, pyright, basedpyright, ty check, pyrefly check, tsc, tsgo, vue-tsc, svelte-check, "
        "deno check, cargo check, srb tc, mix dialyzer",
        "typecheck* type-check* check-types check:types",
    ),
    "build": _family(
        "go build, cargo build, mvn compile, mvn package, mvn install, gradle build, "
        "gradle assemble, dotnet build, swift build, xcodebuild build, cmake --build, ninja, "
        "bazel build, zig build, mix compile, next build, vite build, astro build, nuxt build, "
        "ng build, webpack, uv build, poetry build, flutter build",
        "build*",
    ),
    "dev-server": _family(
        "next dev, vite dev, vite serve, astro dev, nuxt dev, ng serve, webpack serve, "
        "expo start, wrangler dev, manage.py runserver, flask run, fastapi dev, uvicorn, "
        "rails server, artisan serve, mix phx.server, hugo server, jekyll serve, mkdocs serve, "
        "gradle bootRun, mvn spring-boot:run, dotnet watch",
        "dev dev:* start serve",
    ),
    "install": _family(
        "npm install, npm ci, pnpm install, pnpm add, yarn install, yarn add, bun install, "
        "bun add, pip install, uv add, uv sync, uv pip install, poetry add, poetry install, "
        "pipenv install, pdm add, conda install, cargo add, cargo install, go get, go install, "
        "gem install, bundle add, bundle install, composer require, composer install, "
        "dotnet add package, brew install, apt install"
    ),
    "add-dependency": _family(
        "npm install *, pnpm add, pnpm install *, yarn add, bun add, bun install *, deno add, "
        "pip install *, uv add, uv pip install *, poetry add, pipenv install *, pdm add, "
        "conda install *, cargo add, go get *, gem install, bundle add, composer require, "
        "dotnet add package, flutter pub add, dart pub add, expo install *"
    ),
    "publish": _family(
        "npm publish, pnpm publish, yarn publish, yarn npm publish, bun publish, uv publish, "
        "poetry publish, twine upload, cargo publish, gem push, mvn deploy, gradle publish, "
        "dotnet nuget push, docker push, gh release create, changeset publish",
        "release publish",
    ),
    "deploy": _family(
        "vercel deploy, vercel --prod, netlify deploy, fly deploy, flyctl deploy, wrangler deploy, "
        "firebase deploy, serverless deploy, sls deploy, cdk deploy, sam deploy, sst deploy, "
        "gcloud run deploy, gcloud app deploy, railway up, kamal deploy, terraform apply, "
        "pulumi up, kubectl apply, helm install, helm upgrade",
        "deploy*",
    ),
    "migrate": _family(
        "prisma migrate dev, prisma migrate deploy, prisma migrate reset, prisma db push, "
        "drizzle-kit migrate, drizzle-kit push, alembic upgrade, alembic downgrade, "
        "manage.py migrate, rails db:migrate, artisan migrate, mix ecto.migrate, flyway migrate, "
        "knex migrate:latest, dotnet ef database update, diesel migration run, sqlx migrate run, "
        "supabase db push",
        "migrate db:migrate db:push",
    ),
    "force-push": _family("git push --force, git push --force-with-lease, git push --mirror"),
    "discard": _family(
        "git reset --hard, git clean --force, git checkout --force, git checkout ., "
        "git checkout --, git restore, git switch --force, git stash drop, git stash clear"
    ),
    "rewrite-history": _family(
        "git commit --amend, git rebase, git pull --rebase, git filter-branch, git filter-repo"
    ),
    "skip-hooks": _family(
        "git commit --no-verify, git push --no-verify, git merge --no-verify, HUSKY=0 git commit, "
        "HUSKY=0 git push, LEFTHOOK=0 git commit, SKIP=* git commit, git -c core.hooksPath=*"
    ),
    "pull-request": _family("gh pr create, glab mr create"),
    "search": _family("grep, rg, ag, ack, git grep, find, fd"),
}

# A project uses one of each group.
_RIVALS = (
    "npm pnpm yarn bun",
    "npx bunx pnpx",
    "pip uv poetry pipenv pdm conda",
    "jest vitest mocha",
    "mvn gradle",
    "docker podman",
    "rg grep",
    "fd find",
)
_OTHERS = (
    "az awk bazel brew bundle cd chmod composer dd deno dnf echo elixir flutter gcc gem heroku "
    "java kill ls mix mongosh open pacman rails redis-cli rustc sleep sqlite3 supabase swift tar "
    "tmux tree yum zip"
)
_TABLES = (programs.VARIANTS, programs.ALIASES, programs.WRAPPERS, programs.RUNNERS, programs.FILES)
_PROGRAMS = {
    command.split()[0]
    for table in (*_TABLES, options.OPTIONS, *FAMILIES.values(), _OTHERS.split())
    for command in table
    if "=" not in command
}


def rivals(name: str) -> tuple[str, ...]:
    """The programs that a project which uses `name` does without."""
    group = next((names.split() for names in _RIVALS if name in names.split()), [])
    return tuple(other for other in group if other != name)


def is_program(word: str) -> bool:
    """Some, such as `make`, `find` and `task`, are ordinary words too."""
    return word in _PROGRAMS
