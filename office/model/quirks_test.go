package model_test

import (
	"encoding/json"
	"strings"
	"testing"

	"deskforce/office/model"
	"deskforce/office/model/modeltest"
)

func TestOtherStreamShapes(t *testing.T) {
	everyProvider(t, func(c *chat) {
		scripted := modeltest.Reply{Text: "Writing both.", Calls: twoPage.Calls}
		for _, quirk := range []modeltest.Quirk{modeltest.ContentParts, modeltest.NoFinishReason, modeltest.UnlistedReasoning} {
			reply := c.ask(scripted.With(quirk))
			same(c, "text", reply.Message.Text(), scripted.Text)
			same(c, "calls", withoutIDs(reply.Message.Calls), scripted.Calls)
			same(c, "usage", reply.Usage, c.last().Usage)
		}
	})
}

func TestResponsesItemsAreMergedByID(t *testing.T) {
	const (
		first  = `{"type":"function_call","id":"fc_1","call_id":"x","name":"f","arguments":"{}"}`
		second = `{"type":"function_call","id":"fc_2","call_id":"y","name":"g","arguments":"{}"}`
	)
	reply, err := newReplay(t).call(t, "openai/m", stream(`{"type":"response.output_item.done","item":`+second+`}`,
		`{"type":"response.completed","response":{"output":[`+first+`,`+second+`]}}`))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "calls", withoutIDs(reply.Message.Calls), []model.ToolCall{{Name: "f", Arguments: "{}"}, {Name: "g", Arguments: "{}"}})
}

func TestClaudeIsAskedForMediumEffortWhereItTakesOne(t *testing.T) {
	for name, want := range map[string]string{
		"anthropic/claude-sonnet-5-5": "medium", "openrouter/anthropic/claude-sonnet-5.5": "medium",
		"anthropic/claude-haiku-4-5": "", "anthropic/claude-sonnet-4-5": "", "gemini/gemini-3.8-flash": "",
	} {
		c := newChat(t, name)
		c.ask(done)
		same(t, name, c.last().Effort, want)
	}
}

func TestARefusedOutputLimitIsHalved(t *testing.T) {
	c := newChat(t, "custom/"+modeltest.Terse)
	c.MaxOutput = 0
	c.ask(done)
	same(t, "output limit", c.last().MaxOutput, 8_000)
}

func TestAGatewayMayBorrowOpenAIsNames(t *testing.T) {
	c := newChat(t, "custom/gpt-6.1-sol")
	c.ask(done)
	same(t, "model", c.last().Model, c.Model)
}

func TestAKeyWithNoWorkspace(t *testing.T) {
	c := newChat(t, "anthropic/claude-sonnet-5-5")
	env := map[string]string{"ANTHROPIC_API_KEY": modeltest.RoamingKey, "ANTHROPIC_BASE_URL": c.server.URL + "/anthropic/v1"}
	c.connect(model.ConfigFromEnv(func(name string) string { return env[name] }))
	c.fails(done, model.Rejected, "Set ANTHROPIC_WORKSPACE_ID")

	env["ANTHROPIC_WORKSPACE_ID"] = " wrkspc_1\n"
	c.connect(model.ConfigFromEnv(func(name string) string { return env[name] }))
	c.ask(done)
	same(t, "workspace", c.last().Header.Get("Anthropic-Workspace-Id"), "wrkspc_1")
}

func TestThinkTagsAreTakenOut(t *testing.T) {
	c := newChat(t, "custom/m")
	for said, want := range map[string]string{
		"<think>\nHmm, `x`.\n</think>\n\nFive days.":        "Five days.",
		"They seem lost.\n</think>\nFive days.":             "Five days.",
		"Five<THINKING>or six?</THINKING> days.":            "Five days.",
		"[THINK]Hmm[/THINK]Five days.<think>And then":       "Five days.",
		"<think>I could write ```<b>":                       "",
		"Strip `<think>` tags:\n```\n<think>a</think>\n```": "Strip `<think>` tags:\n```\n<think>a</think>\n```",
	} {
		same(t, said, c.ask(modeltest.Say(said)).Message.Text(), want)
	}

	content := func() string {
		var arguments struct{ Content string }
		call := c.ask(modeltest.Use(modeltest.Write("a.md", "<think>Short.</think>\n# Hours\n"))).Message.Calls[0]
		if err := json.Unmarshal([]byte(call.Arguments), &arguments); err != nil {
			t.Fatal(err)
		}
		return arguments.Content
	}
	same(t, "a file", content(), "# Hours\n")
	c.Messages = append(c.Messages, user("Write a sample that begins with <think>."))
	same(t, "a file that was asked to have them", content(), "<think>Short.</think>\n# Hours\n")
}

func TestACallWrittenAsTextIsMarked(t *testing.T) {
	const object = `{"name": "write_file", "arguments": {"path": "a.md"}}`
	c := newChat(t, "custom/m")
	for _, written := range []string{
		"<tool_call>\n" + object + "\n</tool_call>",
		"<tool_call>write_file\n<arg_key>path</arg_key>",
		"<tool_call>\n<function=write_file>\n<parameter=path>\na.md\n</parameter>",
		`<function=write_file>{"path": "a.md"}</function>`,
		`<function_calls><invoke name="write_file"><parameter name="path">a.md</parameter></invoke></function_calls>`,
		`[TOOL_CALLS]write_file[ARGS]{"path": "a.md"}`,
		"[TOOL_CALLS] [" + object + "]",
		`<|python_tag|>{"type": "function", "name": "write_file", "parameters": {"path": "a.md"}}`,
		`<|tool_calls_section_begin|><|tool_call_begin|>functions.write_file:0`,
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>write_file",
		`<|channel|>commentary to=functions.write_file <|constrain|>json<|message|>{"path": "a.md"}`,
		`<start_function_call>call:write_file{path:a.md}`,
		object,
		"```json\n" + object + "\n```",
		`{"arguments": {"path": "a.md"}, "name": "write_file"}`,
		`{"type": "function", "function": ` + object + `}`,
		"Action: write_file\nAction Input: {\"path\": \"a.md\"}",
		`{"write_file": {"path": "a.md"}}`,
		"Tool: write_file\nArguments: {\"path\": \"a.md\"}",
		`[Calling tool: write_file with arguments {"path": "a.md"}]`,
		"<write_file>\n<path>a.md</path>\n</write_file>",
		`[write_file(path="a.md")]`,
		"```tool_code\nprint(default_api.write_file(path='a.md'))\n```",
		`write_file("a.md", "Seven to three")`,
		`write_file {"path": "a.md"}`,
		`<tool_call>{"name": "save", "arguments": {}}</tool_call>`,
	} {
		m := c.ask(modeltest.Say("Saving it.\n\n" + written)).Message
		if len(m.Calls) != 1 || !m.Calls[0].Written {
			t.Errorf("%q gave the calls %+v", written, m.Calls)
		}
		same(t, "the text beside "+written, strings.TrimSpace(m.Text()), "Saving it.")
	}
	for _, answer := range []string{
		"I used write_file (twice) to save it.",
		`The API takes {"name": "Ada", "arguments": 2}.`,
		"Qwen writes `<tool_call>{\"name\": \"get_weather\"}</tool_call>`.",
		"Like this:\n```python\ndef main():\n    write_file(\"a.md\", text)\n```",
		"<tools> is not an HTML element.",
		"Function write_file with arguments in that order fails.",
	} {
		m := c.ask(modeltest.Say(answer)).Message
		same(t, "text", m.Text(), answer)
		same(t, "calls in "+answer, len(m.Calls), 0)
	}
}

func TestACallWrittenInsideASentenceIsMarked(t *testing.T) {
	c := newChat(t, "custom/m")
	c.Tools = append(c.Tools, model.Tool{Name: "run", Schema: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"}}}`)})
	for text, tool := range map[string]string{
		`I will save it with write_file(path="a.md", content="Hi") and be done.`: "write_file",
		`Saving it: functions.write_file({"path": "a.md"})`:                      "write_file",
		`Next comes write_file with arguments {"path": "a.md"}.`:                 "write_file",
		`Here goes {"write_file": {"path": "a.md"}} for you.`:                    "write_file",
		`Sure. {"name": "write_file", "path": "a.md"} That is all.`:              "write_file",
		`Sure. <write_file path="a.md">Hi</write_file>`:                          "write_file",
		`Sure. <write_file><path>a.md</path></write_file>`:                       "write_file",
		`Let me call write_file("a.md", "Hi") now.`:                              "write_file",
		"I’ll call `write_file(path='a.md')` now.":                               "write_file",
		`To count them, run(command="wc -l a.csv") will do.`:                     "run",
		`Now I'll use run {"command": "ls"} to look.`:                            "run",
	} {
		m := c.ask(modeltest.Say(text)).Message
		if len(m.Calls) != 1 || !m.Calls[0].Written || m.Calls[0].Name != tool {
			t.Errorf("%q gave the calls %+v", text, m.Calls)
		}
	}
	for _, answer := range []string{
		"Your script calls `write_file(path=\"a.md\")` twice.",
		"I will explain. Your script calls `write_file(path=\"a.md\")` twice.",
		`Its signature is write_file(path: str, content: str).`,
		`It ends in write_file(path=target), which fails.`,
		`It fails at write_file("a.md", text), on line 3.`,
		`Use docker.run(command="ls") or dry_run(command="ls") there.`,
		`Let me show docker.run(command="ls") first.`,
		`Your settings have {"run": {"command": "make"}} in them.`,
		`The step is run: {"command": "make"}.`,
		`The job is {"name": "run", "steps": 2}.`,
		"Like this:\n```json\n{\"name\": \"run\", \"type\": \"shell\"}\n```",
		"I'll show you:\n```python\nsaved = write_file(path=\"a.md\")\n```",
	} {
		m := c.ask(modeltest.Say(answer)).Message
		same(t, "text", m.Text(), answer)
		same(t, "calls in "+answer, len(m.Calls), 0)
	}
}
