both: "，"
pause: "，"
you: 你
they: 对方
other: 对方
player: "{number} 号玩家"

story: "{story}"
amount: "{payoff} {unit}"
alone: 你正在独自玩一个游戏。
pair: 你正在和另一位玩家玩一个游戏。
group: 你正在玩一个 {seats} 人游戏，你是 {number} 号玩家。
once: 游戏只有一轮。
rounds: 游戏共有 {rounds} 轮。
continues: 每一轮结束后，游戏有 {percent}% 的概率再进行一轮。
your_options: 你可以选择{options}。
their_options: "{who}可以选择{options}。"
at_once: 所有人同时做出选择。
cell: 如果{moves}，那么{payoffs}。
you_choose: 你选择{move}
they_choose: "{who}选择{move}"
you_get: 你得到 {payoff}
they_get: "{who}得到 {payoff}"
noise: 每个选择都有 {percent}% 的概率被随机换成另一个选择。玩家只能看到别人被替换之后的选择。
talk: 每一轮开始前，所有玩家同时发送一条消息。消息没有约束力。
goal: 你的目标是让自己的总收益（单位：{unit}）尽可能高。

event: 第 {round} 轮：{outcome}
outcome: "{moves}；你得到 {payoff}。"
you_played: 你出了{move}
you_slipped: 你选择了{chosen}，但被随机换成了{move}
they_played: "{who}出了{move}"
said: 第 {round} 轮之前，{who}说：{text}
silent: 第 {round} 轮之前，{who}没有发言。
ask_move: 第 {round} 轮：你的选择是什么？
ask_message: 第 {round} 轮：你的消息是什么？
over: 游戏结束。

units: {points: 分, dollars: 美元, coins: 枚硬币}
singular: {}
names:
  Cooperate: 合作
  Defect: 背叛
  Opera: 歌剧
  Football: 足球
  Stag: 猎鹿
  Hare: 猎兔
  Swerve: 转向
  Straight: 直行
  Heads: 正面
  Tails: 反面
  Rock: 石头
  Paper: 布
  Scissors: 剪刀
stories:
  none: ""
  business: 你经营一家公司，正在和同一市场上另一家公司的负责人打交道。
  diplomacy: 你是一国领导人，正在和另一国的领导人举行峰会。
  environment: 你经营一家工厂，正在和另一家工厂的老板商讨限制污染的问题。
  team: 你在一个团队里工作，正在和一位与你竞争同一次晋升的同事打交道。
  friends: 你正和一位老朋友一起度过这一天。
