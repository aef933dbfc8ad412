"""A study for each mechanism. They are found once their modules are imported."""

from arena.families.mechanisms.study import ad_auction, creator_contest, fine_tuning, peer_prediction, semantic_auction

__all__ = ["ad_auction", "creator_contest", "fine_tuning", "peer_prediction", "semantic_auction"]
