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
amounts: 'To choose, reply with JSON only, as {{"move": {{{form}}}}}, with numbers that add up to at most {limit}.'

fields: 'In your JSON, put these keys before "move": {fields}.'
notes: "Your private notes, which only you see:\nPlans: {plans}\nInsights: {insights}"
thoughts_field: your reasoning
plans_field: what you intend to try next, which replaces your plans
insights_field: what you have learned so far, which replaces your insights
plans_request: Don't choose yet, and don't use JSON. In a sentence or two, write down what you intend to try next.
insights_request: Don't choose yet, and don't use JSON. In a sentence or two, write down what you have learned so far.
