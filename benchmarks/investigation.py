"""Tokens and cost of one scripted investigation under each strategy, and with no management.

Run `python benchmarks/investigation.py [--rounds N] [--budget TOKENS]`. The agent is a script on
the test server that reads a page a round, and its summariser garbles every figure. So this measures
the machinery, and says nothing of how well a model investigates.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import sourcemark
from sourcemark.testing import Limits, Server

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import scripted

LINES_A_PAGE = 56  # about 3,000 tokens a round
ROUNDS_WITHOUT_A_PAGE = 4
WINDOW = 200_000
# So large that nothing is ever compacted.
NO_BUDGET = 10_000_000


def investigate(workspace: Path, pages: int, strategy: str, budget: int) -> str:
    agent, limits = scripted.statement_reader(pages), Limits(context_tokens=NO_BUDGET)
    with Server(agent, limits=limits, keep_params=False) as server:
        os.environ.update(server.env)
        outcome = sourcemark.run_investigation(
            "acme",
            "What is the loan's principal?",
            workspace=workspace,
            strategy=strategy,
            context_budget=budget,
            max_rounds=2 * (pages + ROUNDS_WITHOUT_A_PAGE),
        )
    cost, peak = outcome["cost"], outcome["context"]["peak"]
    tokens = cost["input_tokens"] + cost["cache_read_tokens"] + cost["cache_write_tokens"]
    exact = any(scripted.AMOUNT in claim["text"] for claim in outcome["claims"])
    row = (
        f"{outcome['status']:9} {peak:9,} {outcome['compactions']:11} {tokens:12,} "
        f"{cost['cache_read_tokens'] / tokens:7.0%} {float(cost['usd']):7.2f}  "
        f"{'exact' if exact else 'lost'}"
    )
    if peak > WINDOW:
        prompts = [scripted.prompt_tokens(call) for call in server.calls]
        fitting = sum(each + peak - max(prompts) <= WINDOW for each in prompts)
        row += f"  (a window of {WINDOW:,} holds {fitting} rounds)"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=150)
    parser.add_argument("--budget", type=int, default=50_000)
    given = parser.parse_args()
    pages = given.rounds - ROUNDS_WITHOUT_A_PAGE
    with tempfile.TemporaryDirectory() as name:
        case, workspace = Path(name, "inbox", "acme"), Path(name, "workspace")
        case.mkdir(parents=True)
        (case / "loan.txt").write_text(scripted.LOAN)
        (case / "statements.txt").write_text(scripted.statements(pages, LINES_A_PAGE))
        sourcemark.run(case.parent, "contract", workspace=workspace, workers=1)
        print("strategy status         peak compactions input tokens  cached     USD  amount")
        print(f"{'none':8}", investigate(workspace, pages, "window", NO_BUDGET), flush=True)
        for strategy in ("window", "summary", "hybrid"):
            print(
                f"{strategy:8}", investigate(workspace, pages, strategy, given.budget), flush=True
            )


if __name__ == "__main__":
    main()
