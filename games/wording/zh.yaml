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
