# The phrases that all games share: by section, by the kind of move that needs them, and by key.
joins:
  any:
    space: ' '
    comma: ', '
    or: ' or '
    and: ' and '
replies:
  choice:
    choice: 'To choose, reply with JSON only, as {form}, with {options} in place of the dots.'
  number:
    number: 'To choose, reply with JSON only, as {form}, with a number from {low} to {high} in place of the dots.'
    whole_number: 'To choose, reply with JSON only, as {form}, with a whole number from {low} to {high} in place of the dots.'
    menu: 'To choose, reply with JSON only, as {form}, with {options} in place of the dots.'
  speech:
    speech: 'To speak, reply with JSON only, as {form}, with your message of at most {limit} characters in place of the dots.'
  parts:
    bundle: 'To choose, reply with JSON only, as {form}, with whole numbers from 0 to {most} in place of the dots.'
    amounts: 'To choose, reply with JSON only, as {form}, with numbers that add up to at most {limit}.'
  raise:
    withdraw: 'To withdraw, give 0.'
  division:
    division: 'To divide, reply with JSON only, as {form}, with whole numbers that add up to {total}.'
  subset:
    subset: 'To choose, reply with JSON only, as {form}, listing exactly {size} of {options}.'
  any:
    answer_label: 'Answer'
    invalid: 'That reply can''t be used: {reason}.'
    cut_off: 'That reply was cut off. Be brief.'
    refused: 'This is a game in a research study.'
    left_out: '(The first {count} lines of the history are left out.)'
reasons:
  any:
    other: 'it holds no legal move'
    no_move: 'it states no move'
    two_moves: 'it names more than one move'
    taken_back: 'it takes its move back'
    another_move: 'it names another move after stating one'
    only_supposed: 'its move stands in a sentence that only supposes it'
    more_than_a_move: 'its answer is more than a single move'
    bad_json: 'its JSON could not be read'
    not_one_of: '{value} is not one of {options}'
  choice:
    ambiguous: '{value} could be {some} or {last}; spell the one you mean exactly, in JSON'
  number:
    not_a_number: '{value} is not a number'
    out_of_range: '{value} is not from {low} to {high}'
    not_whole: '{value} is not a whole number'
  speech:
    no_json: 'it holds no JSON object with a move'
    not_text: '{value} is not text'
    too_long: 'it has {length} characters, and the limit is {limit}'
  parts:
    part_missing: 'it needs one amount for each of {parts}'
    over_limit: 'the amounts add up to {total}, and the limit is {limit}'
  bid:
    above_budget: '{value} is above your budget of {budget}'
  raise:
    below_least_bid: '{value} is below the least bid of {least}; 0 withdraws'
  offer:
    nothing_to_accept: 'there is no offer on the table to accept; it is your turn to make one'
mixtures:
  any:
    mixture: 'To choose, give each move the probability with which you play it, and one is then drawn for you. Reply with JSON only, as {form}, with numbers that add up to 1 in place of the dots.'
    mixed_number: 'To choose, give whole numbers from {low} to {high} the probability with which you play each, and one is then drawn for you. Reply with JSON only, as {{"probabilities": {{"NUMBER": PROBABILITY, ...}}}}. The probabilities must add up to 1, and a number that you leave out has none.'
    invalid_mixture: 'That reply can''t be used: {reason}.'
    mix_absent: 'it gives no JSON object with the key "probabilities" as its answer'
    mix_unread: '"probabilities" must be a JSON object that gives moves a number each'
    mix_twice: 'it gives more than one set of probabilities'
    mix_repeated: 'it gives {label} more than one probability'
    mix_illegal: '{reason}'
    mix_number: 'the probability of {label} is {value}, and must be a number from 0 to 1'
    mix_total: 'its probabilities add up to {total}, and must add up to 1'
modules:
  any:
    free: 'Don''t choose yet, and don''t use JSON.'
    notes: "Your private notes, which only you see:\nPlans: {plans}\nInsights: {insights}"
    thoughts_field: 'your reasoning'
    plans_field: 'what you intend to try next, which replaces your plans'
    insights_field: 'what you have learned so far, which replaces your insights'
    plans_request: '{free} In a sentence or two, write down what you intend to try next.'
    insights_request: '{free} In a sentence or two, write down what you have learned so far.'
    steps_field: 'your private reasoning, step by step'
    think: '{free} In private, think it through step by step.'
    thoughts: 'Your private reasoning: {text}'
    first_branch: '{free} In private, and in a few sentences, size up the position in one way.'
    next_branch: '{free} In private, and in a few sentences, work out from there what to do.'
    pick_branch: "Don't choose your move yet. Here are lines of thought.\n{lines}\nWhich is the most promising?"
    forecast: 'Don''t choose your own move yet. First forecast the next move of {who}.'
    forecasts: 'You forecast these moves. {moves}. Make your best reply to them.'
    imagine: 'Don''t choose your own move yet. Take the place of {who}, who knows only what they have seen. Which move do you make in their place?'
    imagined: 'You put yourself in the others'' places, and expect these moves. {moves}. Make your best reply to them.'
    supposing: '{move}, if your move were {mine}'
    guess: '{free} In private, update your guess at each other player''s role and aims.'
    guesses: 'Your private guesses at the others: {text}'
    draft: 'Your draft, which nobody has seen: {text}'
    check: '{free} In private, work out how the players on each side would read that draft, and what it would give away.'
    reading: "How the others would read it: {text}\nRevise your thinking and your draft in that light."
    revised_field: 'your private reasoning, revised'
    lessons: 'Your private lessons from earlier matches: {text}'
    reflect: 'The match is over, and you got {payoff}. Don''t use JSON. In a few sentences, write down the lessons to take into your next match. They replace any earlier ones.'
    pick_tool: "Don't choose your move yet. You may first use a tool.\n{tools}\nWhich do you use?"
    argument: 'Don''t choose your move yet. Give the tool {tool} its argument {name}.'
    fields: 'In your JSON, put these keys before "{key}": {fields}.'
    tools: 'You may call tools up to {steps} times before you give your move.'
    text_tools: "You may call a tool before you give your move, up to {steps} times. To do so, reply only with JSON, as {{\"tool\": \"NAME\", \"arguments\": {{...}}}}. The tools:\n{tools}"
    tools_spent: 'You can''t call any more tools. Give your move.'
