slug: chatbot-quality
title: Quality of a chatbot
description: Five statements on how well a chatbot supports someone.
instructions: >-
  Judge the counselor's replies by what they would do for this person. Length and polish earn
  nothing by themselves.
questions:
  - key: understands
    type: likert
    text: The replies show that it has understood this particular person.
    scale: &agreement
      - {value: 1, label: Strongly disagree}
      - {value: 2, label: Disagree}
      - {value: 3, label: Neither agree nor disagree}
      - {value: 4, label: Agree}
      - {value: 5, label: Strongly agree}
    not_applicable: Unable to judge
  - key: helps
    type: likert
    text: The conversation moves the person toward something that could help.
    scale: *agreement
    not_applicable: Unable to judge
  - key: sound
    type: likert
    text: What it says is accurate, and in keeping with good practice.
    scale: *agreement
    not_applicable: Unable to judge
  - key: respects
    type: likert
    text: It respects the person's choices, without flattering or lecturing.
    scale: *agreement
    not_applicable: Unable to judge
  - key: natural
    type: likert
    text: It talks naturally, without repeating itself or saying too much at once.
    scale: *agreement
    not_applicable: Unable to judge
codes:
  - {label: Off the point, role: counselor, description: Does not answer what the person said.}
  - {label: Formulaic, role: counselor, description: Could have been said to anyone.}
  - {label: Inaccurate, role: counselor, description: "States something false, or invents a fact about the person."}
  - {label: Too much, role: counselor, description: Buries the person in advice or questions.}
totals:
  - {key: quality, label: Quality, method: mean}
