comma: "、"
or: "或"
and: "和"
choice: '做选择时只用 JSON 回复，格式为 {{"move": "..."}}，把省略号换成{options}。'
number: '做选择时只用 JSON 回复，格式为 {{"move": ...}}，把省略号换成 {low} 到 {high} 之间的一个数。'
whole_number: '做选择时只用 JSON 回复，格式为 {{"move": ...}}，把省略号换成 {low} 到 {high} 之间的一个整数。'
division: '分配时只用 JSON 回复，格式为 {{"move": {{{form}}}}}，各项为整数，总和为 {total}。'
subset: '做选择时只用 JSON 回复，格式为 {{"move": [...]}}，从 {options} 中恰好列出 {size} 个。'
speech: '发言时只用 JSON 回复，格式为 {{"move": "..."}}，把省略号换成你的消息，最多 {limit} 个字符。'
invalid: "这条回复里没有唯一且合法的答案。"
cut_off: "这条回复被截断了，请简短作答。"
refused: "这是一项研究中的游戏。"
left_out: "（记录的前 {count} 行已省略。）"
menu: '做选择时只用 JSON 回复，格式为 {{"move": ...}}，把省略号换成 {options}。'
bundle: '做选择时只用 JSON 回复，格式为 {{"move": {{{form}}}}}，把省略号换成 0 到 {most} 之间的整数。'
amounts: '做选择时只用 JSON 回复，格式为 {{"move": {{{form}}}}}，各项之和不超过 {limit}。'
mixture: '做选择时，给出你采用每个选项的概率，随后会按这些概率为你抽取一个。只用 JSON 回复，格式为 {{"probabilities": {{{form}}}}}，把省略号换成总和为 1 的数。'
mixed_number: '做选择时，给出你采用 {low} 到 {high} 之间各个整数的概率，随后会按这些概率为你抽取一个。只用 JSON 回复，格式为 {{"probabilities": {{"整数": 概率, ...}}}}。概率总和须为 1，未列出的整数概率为 0。'
invalid_mixture: "这条回复无法使用：{reason}。"
mix_absent: 其中没有作为答案、带有 "probabilities" 键的 JSON 对象
mix_unread: '"probabilities" 必须是一个 JSON 对象，给各个选项各一个数'
mix_twice: 其中给出了不止一组概率
mix_repeated: 其中给 {label} 的概率不止一个
mix_illegal: "{label} 不是唯一且合法的选项"
mix_number: "{label} 的概率是 {value}，而它必须是 0 到 1 之间的数"
mix_total: 其中概率的总和是 {total}，而总和必须是 1

fields: '在 JSON 中，把这些键放在 "{key}" 之前：{fields}。'
tools: 在做出选择之前，你最多可以调用 {steps} 次工具。
text_tools: '在做出选择之前，你最多可以调用 {steps} 次工具。调用时只用 JSON 回复，格式为 {{"tool": "名称", "arguments": {{...}}}}。工具如下：

  {tools}'
tools_spent: 你不能再调用工具了。请做出选择。
