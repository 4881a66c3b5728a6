"""One talk, as many programs and people write it."""

import json

import pytest

from review.transcripts.files import read

A, B, C = "How was the week?", "Long, and I slept badly.", "What kept you up?"
ROLES = [("counselor", A), ("client", B), ("counselor", C)]
NAMES = [("Ana Ruiz", A), ("Ben Okoro", B), ("Ana Ruiz", C)]
NOBODY = [("", A), ("", B), ("", C)]


def numbered(first, second):
    return [(first, A), (second, B), (first, C)]


def transcript(text, name="a.txt"):
    [found] = read(name, text.encode())
    return found


def said(found):
    return [(u.speaker or u.label, u.text) for u in found.turns]


def cues(*texts, head="WEBVTT\n\n"):
    return head + "".join(
        f"{n + 1}\n00:00:{n:02}.000 --> 00:00:{n + 1:02}.000\n{text}\n\n"
        for n, text in enumerate(texts)
    )


@pytest.mark.parametrize(
    "turn",
    [
        "{who} 0:0{n}\n{words}\n",
        "{who} (00:0{n})\n{words}\n",
        "{who} (00:0{n}):\n{words}\n",
        "{who} [00:00:0{n}]: {words}",
        "{who} [00:0{n}] {words}",
        "{who} - 0:0{n}\n{words}\n",
        "{who} | 00:0{n}\n{words}\n",
        "{who}: [00:00:0{n}] {words}",
        "{who}:   00:0{n}   {words}",
        "{who}\n0:0{n}\n{words}\n",
        "{who}\n00:00:0{n}\n{words}",
        "{who}\t0:0{n}\t{words}",
        "{who}\n00:00:0{n}.000 --> 00:00:09.000\n{words}\n",
        "[{who}] 23:59:5{n}\n{words}\n",
        "[{who}] 9:15:0{n} AM\n{words}\n",
        "[{who}] [00:00:0{n}] {words}",
        "**{who}** [00:0{n}]\n{words}\n",
        "**[00:00:0{n}]** **{who}:** {words}",
        "00:00:0{n} {who}\n{words}",
        "00:00:0{n} {who}\n\n{words}\n",
        "00:00:0{n} - {who}: {words}",
        "0:0{n} {who}: {words}",
        "0:0{n}\t{who}\t{words}",
        "[00:0{n}] {who}\n{words}\n",
        "[00:00:0{n}]\n{who}: {words}\n",
        "[00:00:0{n}] [{who}] {words}",
        "[00:00:0{n}.00] {who}: {words}",
        "[00:00:0{n}.000 --> 00:00:09.000]  {who}: {words}",
        "[00.00.0{n}] [{who}] {words}",
        "14:02:0{n} From {who} to Everyone:\n\t{words}",
        "{initials}\n{who}\n0 minutes {n} seconds0:0{n}\n{words}",
        "[{n}.00s -> 9.00s] {who}: {words}",
        "[2026-03-04 10:00:0{n}] {who}: {words}",
        "#00:00:0{n}-0# {who}: {words} #00:00:09-5#\n",
        "#00:00:0{n}-0#\n{who}: {words}\n",
        "{who}: #00:00:0{n}-0# {words}\n",
        "{n} [00:00:0{n}] {who}: {words}",
        "0:0:{n}.0 --> 0:0:9.0\n{who}\n{words}\n",
        "00:00:0{n}:00 - 00:00:09:00\n{who}\n{words}\n",
        "0:00:0{n}.000,0:00:09.000\n{who}: {words}\n",
        "{who} 0 minutes {n} seconds\n{words}",
        "{initials}\n{who}\n0 minutes {n} seconds0:0{n}\n{who} 0 minutes {n} seconds\n{words}\n",
        "{who}\n0 Minuten {n} Sekunden0:0{n}\n{who} 0 Minuten {n} Sekunden\n{words}",
        "{who}\t\t00:00:0{n}.000\t{n}.0\t00:00:09.000\t9.0\t{words}",
        "tier{initials}\t{who}\t{n}000\t9000\t{words}",
    ],
)
def test_a_name_and_a_time_in_any_arrangement(turn):
    lines = (
        turn.format(who=who, n=2 * n, words=words, initials=who[0] + who[4])
        for n, (who, words) in enumerate(NAMES)
    )
    found = transcript("\n".join(lines))
    assert said(found) == NAMES
    assert [u.start for u in found.turns] == [0, 2, 4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"[Ana Ruiz] {A}\n[Ben Okoro] {B}\n[Ana Ruiz] {C}", NAMES),
        (f"[Ana Ruiz]\n{A}\n\n[Ben Okoro]\n{B}\n\n[Ana Ruiz]\n{C}", NAMES),
        (f"{{Therapist}} {A}\n{{Client}} {B}\n{{Therapist}} {C}", ROLES),
        (f"Ana Ruiz\n{A}\n\nBen Okoro\n{B}\n\nAna Ruiz\n{C}", NAMES),
        (f"Ana Ruiz - {A}\nBen Okoro - {B}\nAna Ruiz - {C}", NAMES),
        (
            f"Transcript\nSpeaker 1\n{A}\nSpeaker 2\n{B}\nSpeaker 1\n{C}",
            numbered("Speaker 1", "Speaker 2"),
        ),
        (
            f"I: {A} #00:00:03-1#\n\nB1: {B} #00:00:06-4#\n\nI: {C} #00:00:09-0#",
            numbered("I", "B1"),
        ),
        (f"T: How was #00:00:01-1# the week? (00:00:03)\nP: {B} [00:06]\nT: {C}", ROLES),
        (f"Therapist: {A} Client: {B} Therapist: {C}", ROLES),
        (f"Client: {B}\nTherapist: {A}\nClient; {B}\nTherapist {C}", [ROLES[1], *ROLES]),
        (f"Therapist: {A}\ncleint: {B}\nTherapist: {C}", numbered("counselor", "cleint")),
        (f"Marisol: {A}\nClient: {B}\nT: {C}", [("Marisol", A), *ROLES[1:]]),
        (f"S00: {A} //S01: [00:00:04] {B}// {C}", numbered("S00", "S01")),
        (f"S00: {A} //S01: {B}//\n\nS00: {C}", numbered("S00", "S01")),
        (f"T: {A} (P: {B}) {C}\nP: {B}", [*ROLES, ROLES[1]]),
        (f"T: {A}\nP: Long, and\n\n[00:05:00]\n\nI slept badly.\nT: {C}", ROLES),
        (
            f"Attendees\nAna Ruiz, Ben Okoro\nTranscript\n### 00:00:00\n\n**Ana Ruiz:** {A}\n"
            f"**Ben Okoro:** {B}\n### 00:05:00\n**Ana Ruiz:** {C}\nMeeting ended after 00:06:12 👋",
            NAMES,
        ),
        (
            "week3\n\nTranscribed with noScribe vers. 0.7\nAudio file: C:/talks/week3.wav\n"
            f"(Language: English (en) | Speaker detection: 2)\n\nS00: {A}\n\nS01: {B}\n\nS00: {C}",
            numbered("S00", "S01"),
        ),
        (
            f"<html><style>p {{}}</style><p>S00: <a>{A}</a></p><p>S01: {B}</p><p>S00: {C}</p>",
            numbered("S00", "S01"),
        ),
        (
            "Client: Ben Okoro\nTherapist: Dr. Ana Ruiz\nClinic: Riverside\nDate: 2026-03-04\n\n"
            f"Therapist: {A}\nClient: {B}\nTherapist: {C}",
            ROLES,
        ),
        (f"Clinic: Riverside\nTyped by: KL\n\nT: {A}\nC: {B}\nT: {C}", ROLES),
        (f"*INV: {A}\n*PAR: {B}\n*INV: {C}", numbered("INV", "PAR")),
        (
            f"@Begin\n*INV:\t{A} \x150_900\x15\n%com:\tsighs\n*PAR:\t{B}\n@G:\tx\n*INV:\t{C}\n@End",
            numbered("INV", "PAR"),
        ),
        (
            f"[00:00.000 --> 00:02.000] (speaker 0) {A}\n"
            f"[00:02.000 --> 00:04.000] (speaker 1) {B}\n"
            f"[00:04.000 --> 00:06.000] (speaker ?) {C}\nwhisper_print_timings: total time = 9 ms",
            [("speaker 0", A), ("speaker 1", B), ("", C)],
        ),
        (
            f"Detected language: English\n[00:00.000 --> 00:02.000] {A} [SPEAKER_TURN] {B}\n"
            f"[00:04.000 --> 00:06.000] {C}",
            NOBODY,
        ),
        (f"0:00\n{A}\n0:02\n{B}\n0:04\n{C}", NOBODY),
        (f"Audio file\nx.m4a\nTranscript\n00:00:00\n{A}\n00:00:02\n{B}\n00:00:04\n{C}", NOBODY),
        (f"00:00:00 {A}\n00:00:02 {B}\n00:00:04 {C}", NOBODY),
        (f"{A}\n{B}\n{C}", NOBODY),
        (f"{A}\n\nLong, and\nI slept badly.\n\n{C}", NOBODY),
        (f"Ana Ruiz  0:00\n{A}\n\n0:02\n{B}\n\nAna Ruiz  0:04\n{C}", numbered("Ana Ruiz", "")),
        (f"[00:00] T: {A}\n[00:02] {B}\n[00:04] T: {C}", numbered("counselor", "")),
        (cues(f"- {A}\n- Long, and\nI slept badly.", C), NOBODY),
        (cues(f"-{A} -{B}", f">> {C}"), NOBODY),
        (cues(f"{A}\n– {B}", C), NOBODY),
        (cues(f"- THERAPIST: {A}\n- CLIENT: {B}", f">> THERAPIST: {C}"), ROLES),
        (cues(f"Therapist: {A}", B, f"Therapist: {C}"), numbered("counselor", "")),
        (cues(f"<v Therapist>{A}", B, f"<v Therapist>{C}"), numbered("counselor", "")),
        (cues(f"<v T>{A}</v>\n{B}\n<v T>{C}</v>"), numbered("counselor", "")),
        (cues(f"<v >{A}", f"<v>{B}", f"<v >{C}"), NOBODY),
        (
            cues(f"[SPEAKER_00]: {A}", f"[SPEAKER_01]: {B}", f"[SPEAKER_00]: {C}"),
            numbered("SPEAKER_00", "SPEAKER_01"),
        ),
        (cues(f"[Therapist] {A}", f"[Client] {B}", f"[Therapist] {C}"), ROLES),
        (
            cues(f"<v S00>S00: [00:00:00] {A}", "<v S01>//S01: ", f"<v S01>{B}//", f"<v S00>{C}"),
            numbered("S00", "S01"),
        ),
        (cues(f"T: {A}", "C: Long, and\n \nI slept badly.", f"T: {C}"), ROLES),
        (cues(A, B, C, head="").replace("\n", "\n\n"), NOBODY),
        (
            cues(
                " \nHow<00:00:00.500><c> was the week?</c>", f"{A}\n ", f"{A}\n{B}", B, f"{B}\n{C}"
            ),
            NOBODY,
        ),
        (cues("Therapist: Go on", B, f"T: {C}"), [("counselor", "Go on"), ("", B), ROLES[2]]),
        (
            cues(*(f"LINE {n}\nMORE {n}" for n in "ABCD")),
            [("", f"LINE {n} MORE {n}") for n in "ABCD"],
        ),
        (f"[Therapist] {A} [Client] {B} [Therapist] {C}\n[Client] {B}", [*ROLES, ROLES[1]]),
        (
            f"[Ana] 14:02:10\n{A}\n\n[ben] 14:02:12\n{B}\n\n[Ana] 14:02:14\n{C}",
            numbered("Ana", "ben"),
        ),
        (f"Me: {A}\nYou: {B}\nMe: {C}\nYou: {B}", [*numbered("Me", "You"), ("You", B)]),
        (f"T\t00:00:01.2\t{A}\nT\t00:00:08.0\t{C}\nP\t00:00:04.0\t{B}", ROLES),
        (cues(A, f"{A}\n{B}", f"{B}\n{C}"), NOBODY),
        (
            "Begin Time - ss.msec\tEnd Time - ss.msec\tAna Ruiz\tBen Okoro\n"
            f"0.0\t1.0\t{A}\t\n2.0\t3.0\t\t{B}\n4.0\t5.0\t{C}\t\n",
            NAMES,
        ),
        (
            '"#file:///talks/a.wav -- offset: 0"\n\n'
            f"Ben Okoro\t\t2.1\t3.0\t{B}\nAna Ruiz\t\t0.2\t1.0\t{A}\nAna Ruiz\t\t4.0\t5.0\t{C}\n",
            NAMES,
        ),
        (f"| Speaker | Text |\n|---|---|\n| T | {A} |\n| C | {B} |\n| T | {C} |", ROLES),
        (f"id;speaker;text\nT01;Ana Ruiz;{A}\nP001;Ben Okoro;{B}\nT01;Ana Ruiz;{C}", NAMES),
    ],
)
def test_other_layouts(text, expected):
    assert said(transcript(text)) == expected


@pytest.mark.parametrize(
    "words",
    [
        "[laughs] It was fine.",
        "[Long pause]",
        "[Person 1] rang me.",
        "10:30 was when I woke.",
        "5 minutes",
        "[inaudible\n00:03:12] and so on.",
        "About 5 minutes",
        "At 10:30",
        "He said: no.",
        "Note: she cries here.",
        "1. Walk more.",
        "- Walk more.",
        "Okay",
        "Good evening :) Bye.",
        "Ben - my brother - rang.",
        "See https://example.org:80//a: it helps.",
    ],
)
@pytest.mark.parametrize("turn", ["{}: {}", "{}  0:04\n{}\n"])
def test_words_that_look_like_a_label_or_a_time_stay_words(turn, words):
    talk = [("Ana Ruiz", A), ("Ben Okoro", f"{B}\n{words}"), ("Ana Ruiz", C), ("Ben Okoro", words)]
    found = transcript("\n".join(turn.format(*pair) for pair in talk))
    assert said(found) == [(who, text.replace("\n", " ")) for who, text in talk]


def test_a_word_said_twice_is_not_taken_for_a_rolling_caption():
    texts = [A, "No.", "No.", B, C]
    assert [text for _, text in said(transcript(cues(*texts)))] == texts


def test_times_of_day_count_on_past_midnight():
    found = transcript(f"[Ana] 23:59:58\n{A}\n\n[Ben] 00:00:03\n{B}")
    assert [u.start for u in found.turns] == [0, 5]


def test_what_the_reader_decides_about_a_label_is_pointed_out():
    found = transcript(f"T: {A}\nC: {B}\nHomework: a diary.\nMarisol: {C}")
    assert found.warnings == (
        "line 3: “Homework” is not read as a speaker, so the line continues the turn of “C”.",
        "line 4: “Marisol” is read as a speaker, who speaks only here.",
    )


@pytest.mark.parametrize(
    ("heading", "date"),
    [
        ("Client DOB: 17 May 1984\nSession date: 2026-03-14", "2026-03-14"),
        ("Name: Ben   D.O.B. 17/05/1984   Date: 14 March 2026", "2026-03-14"),
        ("Date of birth:\n1984-05-17\nMarch 14th, 2026", "2026-03-14"),
        ("Ben Okoro (17 May 1984)\nDate of session: 14.03.2026", "2026-03-14"),
        ("Referral date: 2026-01-05\nSession 3, 14 March 2026", "2026-03-14"),
        ("Next session: 2026-03-21\nDate: Saturday, 14 March 2026", "2026-03-14"),
        (
            "Client Interview\nClient Name: Ben Okoro\nClient ID: P001\nDate: 2026-03-14",
            "2026-03-14",
        ),
        ("Client: B.O.\nClient's date of birth: 17 May 1984\nDate: 2026-03-14", "2026-03-14"),
        ("Date: 2026-03-14\nClient: Ben Okoro, DOB 17 May 1984", "2026-03-14"),
        ("Client\tBen Okoro\nClient DOB\t17 May 1984\nSession date\t2026-03-14", "2026-03-14"),
        ("Patient D.O.B.: 1984-05-17\nSeen: 14 March 2026\nDate: 14 March 2026", "2026-03-14"),
        ("Born 17 May 1984", None),
        ("Birth date: 1984-05-17", None),
        ("Geburtsdatum: 17.05.1984", None),
        ("Ben Okoro, 17 May 1984\n14 March 2026", None),
        ("Date: 03/04/2026", None),
    ],
)
def test_only_the_sessions_own_date_is_taken_from_a_heading(heading, date):
    found = transcript(f"{heading}\n\nTherapist: {A}\nClient: {B}\nTherapist: {C}")
    assert (found.date and str(found.date), found.context, said(found)) == (date, heading, ROLES)


def words(speaker, *, unit=1, text="text", **names):
    """Each word of the talk, half a second long, with `speaker(0 or 1)` among its fields."""
    start, end = names.get("start", "start"), names.get("end", "end")
    return [
        {text: word, start: (10 * n + k) * unit, end: (10 * n + k + 0.5) * unit, **speaker(n % 2)}
        for n, turn in enumerate([A, B, C])
        for k, word in enumerate(turn.split())
    ]


def amazon(speaker):
    items = words(speaker, start="start_time", end="end_time")
    return [
        {"type": "pronunciation", "alternatives": [{"content": item.pop("text")}]}
        | {key: str(value) for key, value in item.items()}
        for item in items
    ]


def deepgram(speaker, only=None):
    found = [
        w for w in words(speaker, text="punctuated_word") if only in {None, w["start"] // 10 % 2}
    ]
    return {"alternatives": [{"transcript": "", "words": found}]}


TALK = list(enumerate([A, B, C]))
STRETCHES = [
    {"start_time": item["start_time"], "speaker_label": item["speaker_label"], "items": [item]}
    for item in amazon(lambda n: {"speaker_label": f"spk_{n}"})
]


@pytest.mark.parametrize(
    ("record", "labels"),
    [
        ({"results": {"items": amazon(lambda n: {})}}, ("", "")),
        (
            {"results": {"items": amazon(lambda n: {}), "speaker_labels": {"segments": STRETCHES}}},
            ("spk_0", "spk_1"),
        ),
        ({"results": {"items": amazon(lambda n: {"channel_label": f"ch_{n}"})}}, ("ch_0", "ch_1")),
        ({"results": {"channels": [deepgram(lambda n: {})]}}, ("", "")),
        ({"results": {"channels": [deepgram(lambda n: {"speaker": n})]}}, ("0", "1")),
        (
            {"results": {"channels": [deepgram(lambda n: {"speaker": 0}, n) for n in (0, 1)]}},
            ("0", "1"),
        ),
        ({"utterances": None, "words": words(lambda n: {"speaker": None}, unit=1000)}, ("", "")),
        ({"words": words(lambda n: {"speaker": "AB"[n]}, unit=1000)}, ("A", "B")),
        ({"words": words(lambda n: {"speaker_id": f"speaker_{n}"})}, ("speaker_0", "speaker_1")),
        ({"chunks": [{"text": t, "timestamp": [10 * n, None]} for n, t in TALK]}, ("", "")),
        (
            {
                "transcription": [
                    {"text": t, "offsets": {"from": 10_000 * n}, "speaker": "0?0"[n]}
                    for n, t in TALK
                ]
            },
            ("0", ""),
        ),
        (
            [
                {
                    "id": 1,
                    "talk": [{"author": "TP"[n % 2], "text": t, "start": 10 * n} for n, t in TALK],
                }
            ],
            ("counselor", "client"),
        ),
    ],
)
def test_the_json_of_speech_recognizers(record, labels):
    found = transcript(json.dumps(record), "a.json")
    assert said(found) == numbered(*labels)
    assert [u.start for u in found.turns] == [0, 10, 20]
    assert not found.left_out


def test_label_studios_paragraph_labels_become_codes():
    value = {"start": "1", "end": "1", "text": "slept badly", "paragraphlabels": ["sleep"]}
    task = {
        "data": {"dialogue": [{"author": who, "text": text} for who, text in NAMES]},
        "annotations": [{"completed_by": 7, "result": [{"from_name": "topic", "value": value}]}],
    }
    [note] = transcript(json.dumps([task]), "a.json").turns[1].annotations
    assert (note.coder, note.code_set, note.code) == ("7", "topic", "sleep")
    assert B[slice(*note.span)] == "slept badly"
