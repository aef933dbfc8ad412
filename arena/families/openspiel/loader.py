"""Load one of OpenSpiel's games by its name there."""


class OpenSpielLoader(GameLoader):
    def load(self, name: str, parameters: Mapping[str, object], sources: Sources) -> Game[Any, Any] | None:
        if not name.startswith(PREFIX) or Path(name).suffix:
            return None
        return validated(OpenSpielGame, OpenSpielGame.fields_for(name, parameters), "game.")

    def parameters(self, name: str) -> Collection[str] | None:
        kind = game_types().get(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else None
        return ["rules", *kind.parameter_specification] if kind else None

    def names(self) -> Iterable[str]:
        return (PREFIX + name for name in dialects())
