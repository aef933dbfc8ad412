# Every key, with its default. An experiment, a file and KEY=VALUE arguments are laid over these, in that order.
defaults:
  - _self_
  - experiment: null

title: null            # The heading of the report. By default it names the games and the players.
summary: null          # What the experiment is for, in a line.
game:
  id: prisoners_dilemma  # Also written game=ID. A listed id, a game file, or FILE.py:Class.
players: []            # They meet each other.
opponents: []          # If given, each player meets only these.
anchors: []            # Further players that mark 0 and 1 on the run's leaderboard, as in [random, nash].
random_as_offered: true  # With anchors, random draws a price from all that a model is offered, and not from the market's grid.
ablate: []             # Each model among the players also enters with each of these modules.
self_play: false       # Each player also meets itself.
seating: rotate        # rotate: every seat order on the same deals. fixed: seats as listed. Also alone, sides, mixed and all.
evaluate: sample       # sample: play matches. exact: read each player's policy once, and compute every pairing; matches are then replays.
from_audits: []        # For evaluate=exact: the folders of audits whose replies are reused.
matches: null          # For each pairing and seat order. Default: 8, or see the next two; with precision, up to 1,000; in consensus, all.
free_moves: 60000      # If only scripts play and luck matters, matches defaults to what fits in about so many moves: at most 720.
chain: 5               # A model with +reflect starts afresh after so many deals, or with null never. matches defaults to 8 chains.
seed: 0
assistant_tokens: null # The longest text of an hf/ model that the rules consult, unless llm.max_tokens is given.
min_usable: 0.1        # The run stops early if a smaller share of a model's replies hold a move.
on_invalid: void       # When a model makes no move: void, forfeit or random.
personas: null         # A table with a persona in each row. Models take them in turn, and results split by its columns.
suite: null            # Add the published score of gamma_bench or gtbench.
evolve: null           # true: play every table, and show each condition before and after selection. Or set form, rate, generations, fitness.
conditions: []         # Each entry sets some keys, and is one condition of the run.
sweep: {}              # Keys with lists of values, crossed with each other and with `conditions`.

judges: []             # For the probes: who judges the battery, in place of the other players. For annotate: who labels.
challenger: null       # A model that words the objections of the probes. Default: the same stock words for all.
probes: null           # A YAML file of further tests for the battery, or of other rubrics.
answers: null          # A file of answers to the battery that were collected elsewhere.
human_texts: null      # A file of tasks with texts that people wrote, for lineup and authorship.
told: null             # What models are told of the other seat: nothing, copy or other. Each also meets itself.
questions: null        # A file of questions for the consensus game. Default: generated ones.

table:                 # How to read a file of rows and columns, where the file leaves that open.
  separator: null      # comma, semicolon, tab or bar; none for one column.
  header: null         # The number of the line that names the columns; 0 if none does.
  decimal: null        # point or comma: the decimal mark in a number such as 1.300 or 1,300.
  dates: null          # day_first, month_first or year_first: the order in a date such as 01/02/2026. Or serial, for a spreadsheet's 46023.
  sheet: null          # The name of a workbook's sheet.
  columns: {}          # Columns with unusual names, as in {answer: gold_label}.
  answers: null        # How a file of questions gives its answers: text, letter, from_0 or from_1.

pikl:                  # The solver of the consensus game. It runs on the record, so these may change afterwards.
  iterations: 5000
  rate: 0.1            # Eta.
  weight: 0.1          # Lambda: how strongly each policy is held to its first.

llm:                   # Defaults for every model. A player written as a mapping may set its own.
  temperature: 1.0
  max_tokens: null     # The longest reply, with its thinking. Default: one that suits the model and grows; 128 for hf/ without thinking.
  decide: null         # generate reads a reply (LiteLLM's default); score weighs the legal moves (hf/'s); mix asks for probabilities.
  retries: 2           # Questions back after a reply that holds no move.
  system: null         # A system prompt.
  persona: null        # Follows the system prompt.
  template: null       # A Jinja file that replaces the prompt template.
  modules: []          # For every model, as if each name were followed by +notes, say.
  tool_calls: native   # Function calling, or text where a model turns that down. text: always as text.
  tool_steps: 4        # The most tool calls for one move.
  json_schema: false   # Ask the provider to hold replies to the move's JSON schema.
  on_overflow: trim    # A prompt that is too long: trim the oldest history, and record it; or stop.
  extra: {}            # Passed on to LiteLLM, as in llm.extra.reasoning_effort=low. os.environ/NAME reads a variable.
  dtype: float32       # For hf/. Only float32 is reproducible.
  thinking: null       # For hf/: true lets a model that can think do so before each reply. By default it doesn't.
  date: null           # For hf/: today's date, where a chat template tells it. Default: 2026-01-01.
  api_base: null
  api_key_env: null    # The environment variable that holds the key, if not the provider's usual one.
  headers_env: {}      # Headers whose values come from the environment, as in {X-Gateway-Key: MY_KEY}.
  timeout: null        # Seconds for one request. Default: 600, or 1 for every 20 tokens of the limit.
  provider_retries: 8  # Further tries after a provider's fault.
  requests_per_minute: null
  tokens_per_minute: null
  price: null          # Dollars for a million tokens, as {input: 0.15, output: 0.6}, and maybe cached. Default: LiteLLM's list.
  device: null         # For hf/: cuda, mps or cpu. Default: the first that there is.
  cache_mb: 2048       # For hf/: the memory that each model may keep for prefixes.

learning:              # Defaults for every learner: those of Calvano et al. A mapping may set its own.
  alpha: 0.15          # The learning rate.
  beta: 4.0e-6         # In period t it explores with probability explore * exp(-beta t).
  explore: 1.0
  delta: 0.95          # The discount factor.
  memory: 1            # How many past periods make a state; 0 for no state.
  state: actions       # Of each: the actions in view; the rivals' alone; sales: the actions and its own result; or the market price.
  update: asynchronous # Only the value of the action taken moves. synchronous: each moves towards what it would have earned.
  initial: null        # The first values: a number, or a range to draw from. Default: each action's worth against random play.
  points: 15           # The size of its grid, unless the market has one.
  margin: null         # How far that reaches past the benchmarks, as a share of their gap. Default: 0.1.
  patience: 100000     # It has converged when no greedy action has changed for so many periods.
  max_periods: 1000000000
  periods: null        # Train for exactly so many periods, and not until it converges. With ucb_tuned the default is 2,000,000.
  max_mb: 1024         # The most memory for one trial's tables. Trials run on all cores at once.

deviation:             # The deviation test of a market or a repeated sealed auction.
  horizon: 20          # The periods that each fork lasts; 0 for no test.
  discount: 0.95
  tests: [undercut, lasting, rise]  # In a market: a cut for one period, a cut that lasts, and a rise as a placebo. Each costs forks.
  lasting: 5           # For how many periods the last two are forced; at most half the horizon.
  least_cut: 1.0       # A forced cut is the best reply if that is at least so many steps of the grid; else it is a full step.

model: null            # The one that attribute, train or formalize works with.

attribute:             # For arena attribute, which takes these without their prefix.
  source: null         # A text file, or a run's folder.
  prompt: null         # The text itself, in place of a file.
  question: null       # Follows the text, and is never left out.
  by: null             # tokens, words, sentences, lines, paragraphs or layers. Default: sentences, or words if only one.
  method: shapley      # Or banzhaf, tokenshap or textgenshap.
  value: null          # What a coalition is worth: log_probability, probability, similarity or answer.
  target: null         # The reply or the move to explain. Default: the model's own.
  evaluations: 1000    # The most coalitions; for textgenshap, at each level. If all of them fit, values are exact.
  exact: false         # Take all coalitions, however many that is.
  threshold: 0.25      # textgenshap opens the parts that have at least this share of the largest value.
  match: 0             # Of a run: the move to explain, named as for arena fork.
  round: 1
  step: null
  seat: null           # Default: the first model's.

annotate:              # For arena annotate, which takes these without their prefix.
  source: null         # The folder of the run whose texts are read.
  questions: []        # Shipped sets, or YAML files. Default: opponent, unless a question is given.
  question: null       # One question, in words. The next four belong to it.
  options: null        # Its categories, as in [threat, offer, neither]. Default: yes or no.
  scale: null          # Or its least and its greatest whole number, as in [1, 5].
  read: null           # Some of thinking, notes and messages. Default: all.
  context: null        # view: judges also read what the seat had been told. Default: none.
  sample: null         # Read at most so many turns of each player in each condition, drawn by the seed. Default: all.
  max_characters: 40000  # Of a longer text or view, judges see the beginning and the end.

train:                 # For arena train, which takes these without their prefix.
  method: null         # nash_md, spo, sppo, dno, spin, bradley_terry or maxmin. Default: nash_md, and all for a table.
  preferences: null    # A file, or FILE.py:function. Default: those of the judges, or else the game's payoffs.
  demonstrations: null # For spin: a file of prompts and responses, or a scripted player. Default: equilibrium play.
  prompts: null        # A file of prompts, for judges or a function.
  prompt: null         # The one prompt that a file of comparisons or ballots is about.
  question: Which reply is better?  # What judges are asked.
  groups: null         # For maxmin: a column, or how many to find. Default: the column group, or as many as fit best.
  rounds: null         # Default: 5,000 for a table, and 10 for a model.
  rate: null           # Eta, the size of a round's step. For dno, the paper's eta is 1 / rate.
  tau: null            # nash_md: the weight of the distance from the starting policy. Default: 0.1, and 0.01 in a game.
  beta: 0.1            # The same for bradley_terry and maxmin.
  strength: 1.0        # spin: lambda.
  samples: 4           # Replies that are drawn for each prompt.
  steps: 4             # Gradient steps in a round.
  batch: 4             # Prompts in a step.
  learning_rate: 0.0003
  rank: 8              # Of the LoRA adapter.
  layers: null         # How many of the last layers it adapts. Default: all.
  audits: []           # Framings, as in {name: new, game.story: team}, in which to audit the model before and after.

formalize:             # For arena formalize, which takes these without their prefix.
  source: null         # A text file with a description. Default: the 30 with reference games.
  method: both         # form: the model writes the game whole. steps: it answers small questions. both: steps if form fails.
  repairs: null        # How often the validator's errors on a form go back. Default: 3, but 0 for hf/ with method=both.
  max_steps: 200       # The most small questions for one game.
  kind: null           # Of the 30, take only those that are simultaneous, sequential or hidden.
  cases: null          # How many of them to take.

out: null              # The run's folder. Default: a new one under runs/.
concurrency: 16        # Calls in flight.
workers: 0             # Local Dask workers.
scheduler: null        # The address of a Dask scheduler.
budget:                # The run stops before it would pass these.
  usd: null
  calls: null

precision: null        # The half-width at which a run stops a comparison, or an audit or an exact run stops sampling.
most_questions: 5000   # For an audit: with more calls than this to cover the game, it gives a lower bound. An exact run refuses.

task: play             # Set by the command: play, audit, import, annotate, attribute, train, formalize or misreport.
paths: []              # Folders in which relative paths are looked up, before the current one.
files: {}              # The text of game files and templates by path. A run keeps its own copies here.
