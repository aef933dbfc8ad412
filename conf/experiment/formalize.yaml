# @package _global_
summary: Score a model on writing 30 descriptions as games, a third of them with hidden information.
task: formalize
model: smollm2
