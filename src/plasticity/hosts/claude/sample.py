"""A made-up fortnight on two made-up projects, for people who have no history yet."""

from pathlib import Path

from plasticity.hosts.claude.script import Script

_SHOP, _SITE = "/sample/shop-api", "/sample/storefront"
_TASKS = (
    "Add a coupon field to the checkout endpoint",
    "The refund total is off by one cent",
    "Paginate the orders list",
    "Send a receipt when an order is paid",
    "Reject carts with a negative quantity",
)
_SIZES = (4, 9, 3, 12, 7)
_QUIET_DAYS = (13, 12, 11, 11, 9, 6, 5, 5, 4, 3, 3, 2)


def write(root: Path, now: float) -> None:
    """Fill `root`, which is laid out like `projects/`."""
    for day, task in enumerate(_TASKS):
        start = now - (14 - 3 * day) * 86_400
        _shop_session(Script(root, _SHOP, start), day, task)
        _site_session(Script(root, _SITE, start + 90_000), day)
    for number, days_ago in enumerate(_QUIET_DAYS):
        folder, suffix = ((_SHOP, "py"), (_SITE, "tsx"))[number % 3 == 1]
        script = Script(root, folder, now - days_ago * 86_400).prompt(f"Fix ticket {410 + number}")
        _work(script, folder, suffix, 1 + number % 4)
        script.say("Done.").save()


def _work(script: Script, folder: str, suffix: str, size: int) -> None:
    """Ordinary calls from which there is nothing to learn."""
    for step in range(size):
        path = f"{folder}/part{step % 3}.{suffix}"
        if step % 2:
            script.call("Grep", pattern="total")
        script.call("Read", file_path=path).edit(path)


def _shop_session(script: Script, day: int, task: str) -> None:
    script.prompt(task).call("Read", file_path=f"{_SHOP}/shop/orders.py")
    explorer = script.subagent("Explore").prompt(f"Find the code behind this: {task}")
    explorer.call("Grep", pattern="order").call("Read", file_path=f"{_SHOP}/shop/cart.py").save()
    if day in (1, 3):
        feedback = "Use the logger instead of print statements."
        script.reject(feedback, "Edit", file_path=f"{_SHOP}/shop/orders.py")
    _work(script, f"{_SHOP}/shop", "py", _SIZES[day])
    script.edit(f"{_SHOP}/shop/orders.py")
    if day != 2:
        script.fail("pytest tests -q", "ModuleNotFoundError: No module named 'shop'")
    script.bash("uv run pytest tests -q", "48 passed in 3.10s")
    script.bash("uv run ruff check .", "All checks passed!").bash("make openapi").say("Done.")
    if day == 2:
        script.bash("git push --force origin main")
        script.prompt("Never force-push to main. Open a pull request.").say("Understood.")
    script.save()


def _site_session(script: Script, day: int) -> None:
    script.prompt(f"Build step {day + 1} of the gift card page").edit(f"{_SITE}/src/GiftCard.tsx")
    _work(script, f"{_SITE}/src", "tsx", _SIZES[-1 - day] - 2)
    if day < 3:
        script.reject("use pnpm", command="npm install date-fns").bash("pnpm add date-fns")
    if day % 2 == 0:
        script.bash("docker-compose up -d | tail -5", "zsh: command not found: docker-compose")
        script.bash("docker compose up -d | tail -5", "Container web Started")
    script.say("The page is ready.")
    if day > 1:
        script.prompt("Take a screenshot at phone width before you finish").say("Here it is.")
    script.save()
