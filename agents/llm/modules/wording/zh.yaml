free: 先不要做选择，也不要用 JSON。

notes: "你的私人笔记，只有你能看到：\n计划：{plans}\n心得：{insights}"
thoughts_field: 你的推理过程
plans_field: 你接下来打算尝试什么，它会替换你的计划
insights_field: 你到目前为止学到了什么，它会替换你的心得
plans_request: "{free}用一两句话写下你接下来打算尝试什么。"
insights_request: "{free}用一两句话写下你到目前为止学到了什么。"

steps_field: 你私下里一步一步的推理
think: "{free}请私下里一步一步地想清楚。"
thoughts: "你私下的推理：{text}"

first_branch: "{free}请私下里用几句话，从一个角度分析局面。"
next_branch: "{free}请私下里用几句话，由此推出该怎么做。"
pick_branch: "先不要做选择。下面是几条思路。\n{lines}\n哪一条最有希望？"

forecast: 先不要做你自己的选择。请先预测 {who} 的下一步。
forecasts: "你预测了这些行动。{moves}。请做出最佳应对。"
imagine: 先不要做你自己的选择。请站在 {who} 的位置上，对方只知道自己看到的事。你在对方的位置上会怎么做？
imagined: "你设身处地想过之后，预计会有这些行动。{moves}。请做出最佳应对。"
supposing: "{move}（假设你的行动是 {mine}）"

guess: "{free}请私下里更新你对其他每位玩家的身份和目标的猜测。"
guesses: "你私下对其他人的猜测：{text}"
draft: "你的草稿，还没有人看到：{text}"
check: "{free}请私下里想一想，各方玩家会怎样理解这份草稿，它会泄露什么。"
reading: "别人会怎样理解它：{text}\n请据此修改你的想法和草稿。"
revised_field: 你修改后的私下推理

lessons: "你从以前的对局中得到的私人经验：{text}"
reflect: "对局结束，你得到 {payoff}。不要用 JSON。用几句话写下要带到下一局的经验，它会替换以前的经验。"

pick_tool: "先不要做选择。你可以先用一个工具。\n{tools}\n你用哪一个？"
argument: "先不要做选择。请给工具 {tool} 提供参数 {name}。"
