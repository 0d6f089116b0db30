package toolexec

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/grainhpc/grain/internal/front/lower"
	"github.com/grainhpc/grain/internal/ir"
)

// vet runs the vet tool, whose last argument describes a package, and then reports what a build would refuse.
func vet(args []string) error {
	name := args[len(args)-1]
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var config struct {
		spec
		ID       string
		Stdout   string // the file for the findings
		VetxOnly bool   // the package is only a dependency
	}
	if err := json.Unmarshal(data, &config); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	canLaunch := config.ImportPath == ir.Module
	for _, path := range config.ImportMap {
		canLaunch = canLaunch || strings.HasPrefix(path, ir.Module)
	}
	if config.VetxOnly || !canLaunch {
		return Become(args, os.Environ())
	}

	if err := command(args...).Run(); err != nil {
		return err
	}
	// A package that cannot be lowered has no refusals to report. It builds, and its kernels are refused when launched.
	src, _, err := config.load()
	if err != nil {
		return nil
	}
	result, err := lower.Package(src)
	if err != nil || len(result.Errors) == 0 {
		return nil
	}
	return report(config.ID, config.Stdout, result.Errors)
}

// report adds refusals to the tool's findings, a JSON tree by package and analyzer, which the go command prints and caches.
// If the tool was not asked for JSON, they are an error.
func report(id, findings string, refusals []*ir.Refusal) error {
	var tree map[string]map[string]any
	if data, err := os.ReadFile(findings); err != nil || json.Unmarshal(data, &tree) != nil || tree == nil {
		return Refusals(refusals)
	}
	var list []map[string]string
	for _, r := range refusals {
		at := fmt.Sprintf("%s:%d", r.Chain[0].File, r.Chain[0].Line)
		list = append(list, map[string]string{"posn": at + ":1", "end": at + ":1", "message": strings.TrimPrefix(r.Error(), at+": ")})
	}
	if tree[id] == nil {
		tree[id] = make(map[string]any)
	}
	tree[id]["grain"] = list
	data, err := json.MarshalIndent(tree, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(findings, append(data, '\n'), 0o666)
}
