"""What a model may call while it decides. A tool gets the seat's view at most, so it can't leak."""

from arena.agents.llm.tools.calculator import calculator
from arena.agents.llm.tools.history import history
from arena.agents.llm.tools.solver import Solver
from arena.agents.llm.tools.tool import Tool
from arena.agents.scripted.nash import Theory

BUILT_IN = ("calculator", "history", "solver")


def built_in_tools(theory: Theory) -> dict[str, list[Tool]]:
    """The tools that each name gives a model. The solver asks `theory` for the equilibria that formulas give."""
    solver = Solver(theory)
    tools = [Tool(calculator)], [Tool(history)], [Tool(solver.equilibria), Tool(solver.best_response)]
    return dict(zip(BUILT_IN, tools, strict=True))
