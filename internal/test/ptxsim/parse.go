package ptxsim

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A program is a decoded module. Functions do not recurse, so each has registers and local memory of its own.
type program struct {
	code                   []instruction
	entry                  int
	registers              int
	paramBytes, localBytes int
	maxThreads             int // 0 if it states none

	// waits says that it polls memory other than its launch's status, and so may wait for a group with a lower number.
	waits bool
}

// A parser reads the PTX that package ptx writes, which has one statement on each line.
type parser struct {
	program
	memory *memory // for the module's tables

	named      map[string]register // of the current function
	slots      map[string]register // the words that calls pass and return
	symbols    map[string]uint64   // the address of each variable, or the value of one in constant memory
	labels     map[string]int
	jumps      map[int]string // the label of each branch and call
	statuses   map[register]bool
	operations map[string]operation
	inParams   bool // within the kernel's list of them
}

func parse(text string, m *memory) (*program, error) {
	p := &parser{
		program: program{registers: int(firstOrdinary)}, memory: m,
		named: map[string]register{}, slots: map[string]register{}, symbols: map[string]uint64{}, labels: map[string]int{},
		jumps: map[int]string{}, statuses: map[register]bool{}, operations: map[string]operation{},
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSpace(line), ";")
		if err := p.line(line); err != nil {
			return nil, fmt.Errorf("ptxsim: %q: %w", line, err)
		}
	}
	for at, label := range p.jumps {
		target, ok := p.labels[label]
		if !ok {
			return nil, fmt.Errorf("ptxsim: %q: no such label", p.code[at].text)
		}
		p.code[at].target = target
	}
	return &p.program, nil
}

func (p *parser) line(line string) (err error) {
	if p.inParams {
		p.inParams = !strings.HasSuffix(line, ")")
		return p.declare(strings.TrimRight(line, ",)"))
	}
	switch word, rest, _ := strings.Cut(line, " "); word {
	case "", "{", "}", ".version", ".target", ".address_size", ".minnctapersm", ".pragma", ".reg", ".param":
	case ".visible":
		p.inParams, p.entry = true, len(p.code)
		clear(p.named)
	case ".func":
		_, rest, _ = strings.Cut(rest, ") ")
		name, _, _ := strings.Cut(rest, "(")
		p.labels[name] = len(p.code)
		clear(p.named)
	case ".maxntid":
		_, err = fmt.Sscanf(rest, "%d", &p.maxThreads)
	case ".extern":
		return p.declare(rest)
	case ".local", ".global", ".const":
		return p.declare(line)
	default:
		if label, ok := strings.CutSuffix(line, ":"); ok {
			p.labels[label] = len(p.code)
			return nil
		}
		return p.instruction(line)
	}
	return err
}

var declaration = regexp.MustCompile(`^\.(\w+) (?:\.align (\d+) )?\.(\w+) (\w+)(?:\[(\d*)\])?(?: = (.*))?$`)

func (p *parser) declare(line string) (err error) {
	m := declaration.FindStringSubmatch(line)
	if m == nil || scalars[m[3]].bits < 8 {
		return errors.New("unknown declaration")
	}
	name, initial, size := m[4], m[6], scalars[m[3]].bits/8
	align := size
	if n, err := strconv.Atoi(m[2]); err == nil {
		align = n
	}
	if n, err := strconv.Atoi(m[5]); err == nil {
		size *= n
	}
	switch m[1] {
	case "param":
		at := roundUp(p.paramBytes, align)
		p.symbols[name], p.paramBytes = uint64(at), at+size
	case "local":
		at := roundUp(p.localBytes, 2*align) + align // no better aligned than it asks to be
		p.symbols[name], p.localBytes = uint64(at), at+size
	case "shared":
		p.symbols[name] = 0
	case "const":
		p.symbols[name], err = literal(initial)
	case "global":
		p.symbols[name], err = p.table(initial, align)
	}
	return err
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// table puts a list of bytes in global memory, no better aligned than it asks to be, and returns their address.
func (p *parser) table(list string, align int) (uint64, error) {
	elements := strings.Split(strings.Trim(list, "{}"), ",")
	b, err := p.memory.allocate(align + len(elements))
	if err != nil {
		return 0, err
	}
	for i, element := range elements {
		x, err := literal(element)
		if err != nil {
			return 0, err
		}
		b.bytes[align+i] = byte(x)
	}
	return b.address + uint64(align), nil
}

func literal(s string) (uint64, error) {
	if strings.HasPrefix(s, "0f") || strings.HasPrefix(s, "0d") {
		return strconv.ParseUint(s[2:], 16, 64)
	}
	x, err := strconv.ParseInt(s, 10, 64)
	return uint64(x), err
}

func parseOpcode(word string) opcode {
	parts := strings.Split(word, ".")
	o := opcode{name: parts[0]}
	for _, part := range parts[1:] {
		t, isType := scalars[part]
		in, isSpace := spaces[part]
		switch {
		case isType && o.typ.bits == 0:
			o.typ = t
		case isType:
			o.from = t
		case isSpace:
			o.space = in
		default:
			o.modifiers = append(o.modifiers, part)
		}
	}
	return o
}

var withoutBraces = strings.NewReplacer("{", "", "}", "")

func (p *parser) instruction(line string) error {
	in := instruction{text: line, skipIf: 1, fails: strings.Contains(line, "fail")}
	if guarded, ok := strings.CutPrefix(line, "@"); ok {
		var guard string
		guard, line, _ = strings.Cut(guarded, " ")
		guard, negated := strings.CutPrefix(guard, "!")
		in.guard, in.skipIf = p.register(p.named, guard), bit(negated)
	}
	word, rest, _ := strings.Cut(line, " ")
	o, fields := parseOpcode(word), strings.Fields(strings.ReplaceAll(withoutBraces.Replace(rest), ",", " "))
	switch o.name {
	case "bra":
		p.jumps[len(p.code)], fields = rest, nil
	case "call":
		p.jumps[len(p.code)], fields = fields[1], nil
	}
	for _, field := range fields {
		x, err := p.operand(field)
		if err != nil {
			return err
		}
		in.operands = append(in.operands, x)
		if isWide(field) {
			in.operands = append(in.operands, operand{register: x.register + 1})
		}
	}
	p.noteWaiting(o, in.operands, rest)

	switch {
	case o.space == constant, o.space == param && callSlot.MatchString(rest): // neither has an address
		in.compute = conversion(unsigned(64), scalar{mask: o.typ.mask, sign: o.typ.sign}, "")
	case o.name == "mov" && strings.Contains(rest, "{"):
		in.execute = vectorMove(o.typ, rest[0] == '{')
	case executors[o.name] != nil:
		in.execute = executors[o.name](o, len(in.operands))
	default:
		if p.operations[word] == nil {
			p.operations[word] = operationOf(o)
		}
		in.compute = p.operations[word]
	}
	if in.compute == nil && in.execute == nil {
		return errors.New("unknown instruction")
	}
	in.operands = append(in.operands, make([]operand, max(4-len(in.operands), 0))...)
	p.code = append(p.code, in)
	return nil
}

// noteWaiting sets p.waits at an atomic load from global memory, unless the address is the parameter status.
func (p *parser) noteWaiting(o opcode, operands []operand, text string) {
	switch {
	case o.name != "ld":
	case strings.HasSuffix(text, "[status]"):
		p.statuses[operands[0].register] = true
	case o.has("gpu") && o.space != shared && !p.statuses[operands[len(operands)-1].register]:
		p.waits = true
	}
}

// callSlot matches the address of a call's argument or of its result, as the caller or the callee names it.
var callSlot = regexp.MustCompile(`\[(?:(?:passed|argument)(\d+)|(?:returned|results)(\+\d+)?)\]`)

func (p *parser) operand(s string) (operand, error) {
	switch s[0] {
	case '%':
		if r, ok := specials[s]; ok {
			return operand{register: r}, nil
		}
		return operand{register: p.register(p.named, s)}, nil
	case '[':
		if m := callSlot.FindStringSubmatch(s); m != nil {
			return operand{register: p.register(p.slots, m[1]+m[2])}, nil
		}
		base, offset, displaced := strings.Cut(strings.Trim(s, "[]"), "+")
		x, err := p.operand(base)
		if err != nil || !displaced {
			return x, err
		}
		bytes, err := literal(offset)
		x.plus += bytes
		return x, err
	}
	if x, ok := p.symbols[s]; ok {
		return operand{plus: x}, nil
	}
	x, err := literal(s)
	return operand{plus: x}, err
}

// isWide reports whether a name is that of a register of 128 bits, which takes two of a thread's.
func isWide(name string) bool { return strings.HasPrefix(name, "%rq") && !strings.Contains(name, "_") }

func (p *parser) register(among map[string]register, name string) register {
	r, ok := among[name]
	if !ok {
		r = register(p.registers)
		among[name] = r
		p.registers += 1 + int(bit(isWide(name)))
	}
	return r
}
