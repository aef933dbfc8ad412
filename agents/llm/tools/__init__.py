"""What a model may call while it decides. A tool gets the seat's view at most, so it can't leak."""

from arena.agents.llm.tools.calculator import calculator
from arena.agents.llm.tools.history import history
from arena.agents.llm.tools.solver import best_response, equilibria
from arena.agents.llm.tools.tool import Tool

BUILT_IN = {
    "calculator": [Tool(calculator)],
    "history": [Tool(history)],
    "solver": [Tool(equilibria), Tool(best_response)],
}
