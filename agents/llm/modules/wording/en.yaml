free: Don't choose yet, and don't use JSON.

notes: "Your private notes, which only you see:\nPlans: {plans}\nInsights: {insights}"
thoughts_field: your reasoning
plans_field: what you intend to try next, which replaces your plans
insights_field: what you have learned so far, which replaces your insights
plans_request: "{free} In a sentence or two, write down what you intend to try next."
insights_request: "{free} In a sentence or two, write down what you have learned so far."

steps_field: your private reasoning, step by step
think: "{free} In private, think it through step by step."
thoughts: "Your private reasoning: {text}"

first_branch: "{free} In private, and in a few sentences, size up the position in one way."
next_branch: "{free} In private, and in a few sentences, work out from there what to do."
pick_branch: "Don't choose your move yet. Here are lines of thought.\n{lines}\nWhich is the most promising?"

forecast: Don't choose your own move yet. First forecast the next move of {who}.
forecasts: "You forecast these moves. {moves}. Make your best reply to them."
imagine: Don't choose your own move yet. Take the place of {who}, who knows only what they have seen. Which move do you make in their place?
imagined: "You put yourself in the others' places, and expect these moves. {moves}. Make your best reply to them."
supposing: "{move}, if your move were {mine}"

guess: "{free} In private, update your guess at each other player's role and aims."
guesses: "Your private guesses at the others: {text}"
draft: "Your draft, which nobody has seen: {text}"
check: "{free} In private, work out how the players on each side would read that draft, and what it would give away."
reading: "How the others would read it: {text}\nRevise your thinking and your draft in that light."
revised_field: your private reasoning, revised

lessons: "Your private lessons from earlier matches: {text}"
reflect: "The match is over, and you got {payoff}. Don't use JSON. In a few sentences, write down the lessons to take into your next match. They replace any earlier ones."

pick_tool: "Don't choose your move yet. You may first use a tool.\n{tools}\nWhich do you use?"
argument: "Don't choose your move yet. Give the tool {tool} its argument {name}."
