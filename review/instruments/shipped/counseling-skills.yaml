slug: counseling-skills
title: Counseling skills
description: What a counselor's turn does, and which way the client's leans. The skills report counts these.
instructions: >-
  Give each turn the one code that fits its main work. Read it after the turn before it. Code the
  client's turns by the change that the session is about.
credit: The categories are those usual in motivational interviewing. The descriptions are Sage's.
codes:
  - {label: Open question, role: counselor, description: Invites the client to tell more in their own way.}
  - {label: Closed question, role: counselor, description: "Can be answered with a yes, a no or one fact."}
  - {label: Simple reflection, role: counselor, description: "Gives back what the client said, and adds little."}
  - {label: Complex reflection, role: counselor, description: "Gives back what the client meant or felt, beyond their words. Summaries count."}
  - {label: Information, role: counselor, description: "Explains, teaches or gives feedback, without saying what to do."}
  - {label: Advice, role: counselor, description: Suggests or urges something to do.}
  - {label: Affirmation, role: counselor, description: "Names a strength, an effort or a good intention of the client's."}
  - {label: Other, role: counselor, description: "Greets, organises the session, or only signals listening."}
  - {label: Change talk, role: client, description: "Speaks of a wish, a reason, an ability or a step toward change."}
  - {label: Sustain talk, role: client, description: Speaks for leaving things as they are.}
  - {label: Neutral talk, role: client, description: Leans neither way.}
