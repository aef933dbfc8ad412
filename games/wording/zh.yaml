joins:
  any:
    space: ''
    comma: '、'
    or: '或'
    and: '和'
replies:
  choice:
    choice: '做选择时只用 JSON 回复，格式为 {form}，把省略号换成{options}。'
  number:
    number: '做选择时只用 JSON 回复，格式为 {form}，把省略号换成 {low} 到 {high} 之间的一个数。'
    whole_number: '做选择时只用 JSON 回复，格式为 {form}，把省略号换成 {low} 到 {high} 之间的一个整数。'
    menu: '做选择时只用 JSON 回复，格式为 {form}，把省略号换成 {options}。'
  speech:
    speech: '发言时只用 JSON 回复，格式为 {form}，把省略号换成你的消息，最多 {limit} 个字符。'
  parts:
    bundle: '做选择时只用 JSON 回复，格式为 {form}，把省略号换成 0 到 {most} 之间的整数。'
    amounts: '做选择时只用 JSON 回复，格式为 {form}，各项之和不超过 {limit}。'
  raise:
    withdraw: '若要退出，请填 0。'
  division:
    division: '分配时只用 JSON 回复，格式为 {form}，各项为整数，总和为 {total}。'
  subset:
    subset: '做选择时只用 JSON 回复，格式为 {form}，从 {options} 中恰好列出 {size} 个。'
  any:
    answer_label: '答案'
    invalid: '这条回复里没有唯一且合法的答案。'
    cut_off: '这条回复被截断了，请简短作答。'
    refused: '这是一项研究中的游戏。'
    left_out: '（记录的前 {count} 行已省略。）'
mixtures:
  any:
    mixture: '做选择时，给出你采用每个选项的概率，随后会按这些概率为你抽取一个。只用 JSON 回复，格式为 {form}，把省略号换成总和为 1 的数。'
    mixed_number: '做选择时，给出你采用 {low} 到 {high} 之间各个整数的概率，随后会按这些概率为你抽取一个。只用 JSON 回复，格式为 {{"probabilities": {{"整数": 概率, ...}}}}。概率总和须为 1，未列出的整数概率为 0。'
    invalid_mixture: '这条回复无法使用：{reason}。'
    mix_absent: '其中没有作为答案、带有 "probabilities" 键的 JSON 对象'
    mix_unread: '"probabilities" 必须是一个 JSON 对象，给各个选项各一个数'
    mix_twice: '其中给出了不止一组概率'
    mix_repeated: '其中给 {label} 的概率不止一个'
    mix_illegal: '{label} 不是唯一且合法的选项'
    mix_number: '{label} 的概率是 {value}，而它必须是 0 到 1 之间的数'
    mix_total: '其中概率的总和是 {total}，而总和必须是 1'
modules:
  any:
    free: '先不要做选择，也不要用 JSON。'
    notes: "你的私人笔记，只有你能看到：\n计划：{plans}\n心得：{insights}"
    thoughts_field: '你的推理过程'
    plans_field: '你接下来打算尝试什么，它会替换你的计划'
    insights_field: '你到目前为止学到了什么，它会替换你的心得'
    plans_request: '{free}用一两句话写下你接下来打算尝试什么。'
    insights_request: '{free}用一两句话写下你到目前为止学到了什么。'
    steps_field: '你私下里一步一步的推理'
    think: '{free}请私下里一步一步地想清楚。'
    thoughts: '你私下的推理：{text}'
    first_branch: '{free}请私下里用几句话，从一个角度分析局面。'
    next_branch: '{free}请私下里用几句话，由此推出该怎么做。'
    pick_branch: "先不要做选择。下面是几条思路。\n{lines}\n哪一条最有希望？"
    forecast: '先不要做你自己的选择。请先预测 {who} 的下一步。'
    forecasts: '你预测了这些行动。{moves}。请做出最佳应对。'
    imagine: '先不要做你自己的选择。请站在 {who} 的位置上，对方只知道自己看到的事。你在对方的位置上会怎么做？'
    imagined: '你设身处地想过之后，预计会有这些行动。{moves}。请做出最佳应对。'
    supposing: '{move}（假设你的行动是 {mine}）'
    guess: '{free}请私下里更新你对其他每位玩家的身份和目标的猜测。'
    guesses: '你私下对其他人的猜测：{text}'
    draft: '你的草稿，还没有人看到：{text}'
    check: '{free}请私下里想一想，各方玩家会怎样理解这份草稿，它会泄露什么。'
    reading: "别人会怎样理解它：{text}\n请据此修改你的想法和草稿。"
    revised_field: '你修改后的私下推理'
    lessons: '你从以前的对局中得到的私人经验：{text}'
    reflect: '对局结束，你得到 {payoff}。不要用 JSON。用几句话写下要带到下一局的经验，它会替换以前的经验。'
    pick_tool: "先不要做选择。你可以先用一个工具。\n{tools}\n你用哪一个？"
    argument: '先不要做选择。请给工具 {tool} 提供参数 {name}。'
    fields: '在 JSON 中，把这些键放在 "{key}" 之前：{fields}。'
    tools: '在做出选择之前，你最多可以调用 {steps} 次工具。'
    text_tools: "在做出选择之前，你最多可以调用 {steps} 次工具。调用时只用 JSON 回复，格式为 {{\"tool\": \"名称\", \"arguments\": {{...}}}}。工具如下：\n{tools}"
    tools_spent: '你不能再调用工具了。请做出选择。'
