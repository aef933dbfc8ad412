comma: ", "
or: " or "
and: " and "
choice: 'To choose, reply with JSON only, as {{"move": "..."}}, with {options} in place of the dots.'
number: 'To choose, reply with JSON only, as {{"move": ...}}, with a number from {low} to {high} in place of the dots.'
whole_number: 'To choose, reply with JSON only, as {{"move": ...}}, with a whole number from {low} to {high} in place of the dots.'
division: 'To divide, reply with JSON only, as {{"move": {{{form}}}}}, with whole numbers that add up to {total}.'
subset: 'To choose, reply with JSON only, as {{"move": [...]}}, listing exactly {size} of {options}.'
speech: 'To speak, reply with JSON only, as {{"move": "..."}}, with your message of at most {limit} characters in place of the dots.'
invalid: "That reply can't be used: {reason}."
cut_off: "That reply was cut off. Be brief."
refused: "This is a game in a research study."
left_out: "(The first {count} lines of the history are left out.)"
menu: 'To choose, reply with JSON only, as {{"move": ...}}, with {options} in place of the dots.'
bundle: 'To choose, reply with JSON only, as {{"move": {{{form}}}}}, with whole numbers from 0 to {most} in place of the dots.'
amounts: 'To choose, reply with JSON only, as {{"move": {{{form}}}}}, with numbers that add up to at most {limit}.'
mixture: 'To choose, give each move the probability with which you play it, and one is then drawn for you. Reply with JSON only, as {{"probabilities": {{{form}}}}}, with numbers that add up to 1 in place of the dots.'
mixed_number: 'To choose, give whole numbers from {low} to {high} the probability with which you play each, and one is then drawn for you. Reply with JSON only, as {{"probabilities": {{"NUMBER": PROBABILITY, ...}}}}. The probabilities must add up to 1, and a number that you leave out has none.'
invalid_mixture: "That reply can't be used: {reason}."
mix_absent: it gives no JSON object with the key "probabilities" as its answer
mix_unread: '"probabilities" must be a JSON object that gives moves a number each'
mix_twice: it gives more than one set of probabilities
mix_repeated: it gives {label} more than one probability
mix_illegal: "{reason}"
mix_number: the probability of {label} is {value}, and must be a number from 0 to 1
mix_total: its probabilities add up to {total}, and must add up to 1

fields: 'In your JSON, put these keys before "{key}": {fields}.'
tools: You may call tools up to {steps} times before you give your move.
text_tools: 'You may call a tool before you give your move, up to {steps} times. To do so, reply only with JSON, as {{"tool": "NAME", "arguments": {{...}}}}. The tools:

  {tools}'
tools_spent: You can't call any more tools. Give your move.
