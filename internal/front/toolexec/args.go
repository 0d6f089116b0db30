package toolexec

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A commandLine is the compiler and its arguments.
type commandLine struct {
	tool         string
	flags, files []string
}

// parseCommandLine reads any response files, and splits the Go files from the flags before them.
func parseCommandLine(tool string, args []string) (*commandLine, error) {
	var all []string
	for _, arg := range args {
		name, ok := strings.CutPrefix(arg, "@")
		if !ok {
			all = append(all, arg)
			continue
		}
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		format, err := quotingOf(tool)
		if err != nil {
			return nil, err
		}
		all = append(all, format.split(data)...)
	}
	// The go command ends the flags with one of these. A file from -overlay can have any name.
	first := len(all)
	for i, arg := range all {
		switch arg {
		case "-pack":
			first = i + 1
		case "-importcfg", "-embedcfg", "-asmhdr":
			first = min(i+2, len(all))
		}
	}
	return &commandLine{tool, all[:first], all[first:]}, nil
}

// value returns the last value of a flag, or "".
func (c *commandLine) value(name string) (value string) {
	for i, arg := range c.flags {
		if v, ok := strings.CutPrefix(arg, name+"="); ok {
			value = v
		} else if arg == name && i+1 < len(c.flags) {
			value = c.flags[i+1]
		}
	}
	return value
}

func (c *commandLine) has(name string) bool { return slices.Contains(c.flags, name) }

// trimPath renames a file as the compiler's -trimpath flag does: by the first of its
// rules, "prefix" or "prefix=>replacement", that matches whole elements of the path.
func trimPath(rules, name string) string {
	name = filepath.ToSlash(name)
	for rule := range strings.SplitSeq(filepath.ToSlash(rules), ";") {
		prefix, replacement := rule, ""
		if i := strings.LastIndex(rule, "=>"); i >= 0 {
			prefix, replacement = rule[:i], rule[i+len("=>"):]
		}
		rest, ok := strings.CutPrefix(name, prefix)
		switch {
		case prefix == "" || !ok || rest != "" && rest[0] != '/':
		case replacement == "":
			return strings.TrimPrefix(rest, "/")
		default:
			return replacement + rest
		}
	}
	return name
}
