package main

import (
	"cmp"
	"encoding/xml"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A registry is what vk.xml defines, by the names that C has.
type registry struct {
	types     map[string]*typeElement
	constants map[string]string // their values in Go, or the names of others
	commands  []string
}

type typeElement struct {
	Category  string `xml:"category,attr"`
	API       string `xml:"api,attr"`
	Alias     string `xml:"alias,attr"`
	NameAttr  string `xml:"name,attr"`
	Name      string `xml:"name"`
	Underlies string `xml:"type"`
	Members   []struct {
		API    string `xml:"api,attr"`
		Values string `xml:"values,attr"`
		Type   string `xml:"type"`
		Name   string `xml:"name"`
		Length string `xml:"enum"`
		Rest   string `xml:",chardata"` // const, stars and brackets
	} `xml:"member"`
}

type enumElement struct {
	Name      string `xml:"name,attr"`
	API       string `xml:"api,attr"`
	Alias     string `xml:"alias,attr"`
	Value     string `xml:"value,attr"`
	Bit       string `xml:"bitpos,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Sign      string `xml:"dir,attr"`
}

// forVulkan reports whether an element with that attribute is Vulkan's, and not only its safety-critical variant's.
func forVulkan(api string) bool {
	return api == "" || slices.Contains(strings.Split(api, ","), "vulkan")
}

func readRegistry(path string) (*registry, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Types      []*typeElement `xml:"types>type"`
		Enums      []enumElement  `xml:"enums>enum"`
		Promoted   []enumElement  `xml:"feature>require>enum"`
		Commands   []string       `xml:"commands>command>proto>name"`
		Extensions []struct {
			Number int           `xml:"number,attr"`
			Enums  []enumElement `xml:"require>enum"`
		} `xml:"extensions>extension"`
	}
	if err := xml.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	r := &registry{types: map[string]*typeElement{}, constants: map[string]string{}, commands: file.Commands}
	for _, t := range file.Types {
		if forVulkan(t.API) {
			r.types[cmp.Or(t.NameAttr, t.Name)] = t
		}
	}
	r.define(slices.Concat(file.Enums, file.Promoted), 0)
	for _, e := range file.Extensions {
		r.define(e.Enums, e.Number)
	}
	return r, nil
}

func (r *registry) define(enums []enumElement, extension int) {
	for _, e := range enums {
		value := cmp.Or(e.Value, e.Alias)
		switch {
		case e.Bit != "":
			value = "1 << " + e.Bit
		case e.Offset != nil: // each extension has a block of a thousand values
			value = e.Sign + strconv.Itoa(1e9+1000*(cmp.Or(e.Extension, extension)-1)+*e.Offset)
		}
		if value != "" && forVulkan(e.API) {
			r.constants[e.Name] = value
		}
	}
}

// value returns that of a constant, in Go.
func (r *registry) value(name string) string {
	for r.constants[name] != "" {
		name = r.constants[name]
	}
	return name
}

var scalars = map[string]string{
	"char": "byte", "uint8_t": "uint8", "uint16_t": "uint16", "uint32_t": "uint32", "uint64_t": "uint64", "int32_t": "int32", "int64_t": "int64",
	"size_t": "uintptr", "float": "float32", "VkBool32": "Bool",
}

// goType returns Go's name for a type, and C's if it is a structure.
func (r *registry) goType(name string) (inGo, structure string) {
	if s, ok := scalars[name]; ok {
		return s, ""
	}
	switch t := r.types[name]; {
	case t.Alias != "":
		return r.goType(t.Alias)
	case t.Category == "struct":
		return name[len("Vk"):], name
	case t.Category == "handle":
		return "Handle", ""
	case t.Category == "enum":
		return "uint32", ""
	case t.Category == "funcpointer":
		return "uintptr", ""
	default:
		return r.goType(t.Underlies)
	}
}

// constantName turns VK_KHR_SHADER_FMA_EXTENSION_NAME into KhrShaderFmaExtensionName.
func constantName(c string) (name string) {
	for _, word := range strings.Split(c, "_")[1:] {
		name += word[:min(1, len(word))] + strings.ToLower(word[min(1, len(word)):])
	}
	return name
}
