package vulkan

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
)

// apiVersion is 1.3, packed as Vulkan packs versions.
const apiVersion = 1<<22 | 3<<12

func versionString(v uint32) string { return fmt.Sprintf("%d.%d", v>>22&0x7f, v>>12&0x3ff) }

func loaderLibrary() string {
	if runtime.GOOS == "windows" {
		return "vulkan-1.dll"
	}
	return "libvulkan.so.1"
}

// loadInstance starts the loader and its drivers, which last as long as the process.
var loadInstance = sync.OnceValues(func() (vk.Handle, error) {
	s, err := readSettings()
	if err != nil {
		return 0, err
	}
	lib, err := ffi.Open(loaderLibrary())
	if err != nil {
		return 0, fmt.Errorf("no Vulkan loader: %w", err)
	}
	find, err := lib.Func("vkGetInstanceProcAddr")
	if err != nil {
		return 0, fmt.Errorf("no Vulkan loader: %w", err)
	}
	vk.Load(find, 0)
	version := uint32(1 << 22)
	if vk.EnumerateInstanceVersion.Func != 0 {
		vk.EnumerateInstanceVersion.Call(uintptr(unsafe.Pointer(&version)))
	}
	if version < apiVersion {
		return 0, fmt.Errorf("the Vulkan loader is older than %s: it has %s", versionString(apiVersion), versionString(version))
	}
	info := vk.InstanceCreateInfo{PApplicationInfo: vk.ApplicationInfo{PEngineName: ffi.CString("grain"), ApiVersion: apiVersion}.New()}.New()
	if s.validate {
		addValidation(info)
	}
	var instance vk.Handle
	err = keepingSignals(func() error {
		return vk.CreateInstance.Try(uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&instance)))
	})
	if e, ok := err.(*vk.Error); ok && e.Result == vk.ErrorLayerNotPresent {
		return 0, fmt.Errorf("$%s asks for Khronos's validation layers, which are not installed: %w", settingsVariable, err)
	} else if err != nil {
		return 0, fmt.Errorf("no Vulkan driver starts: %w", err)
	}
	vk.Load(find, instance)
	return instance, nil
})

// addValidation turns on Khronos's validation layers, with their checks of synchronisation.
// They print any message and then trap, which ends the program with the Go stack of the call that was wrong.
func addValidation(info *vk.InstanceCreateInfo) {
	const layer = "VK_LAYER_KHRONOS_validation"
	setting := func(name string, values ...string) vk.LayerSettingEXT {
		list, count := cStrings(values...)
		return vk.LayerSettingEXT{
			PLayerName: ffi.CString(layer), PSettingName: ffi.CString(name),
			Type: vk.LayerSettingTypeStringExt, ValueCount: count, PValues: unsafe.Pointer(list),
		}
	}
	yes := vk.Bool(1)
	all := []vk.LayerSettingEXT{
		{PLayerName: ffi.CString(layer), PSettingName: ffi.CString("validate_sync"), Type: vk.LayerSettingTypeBool32Ext, ValueCount: 1, PValues: unsafe.Pointer(&yes)},
		setting("report_flags", "error", "warn"),
		setting("debug_action", "VK_DBG_LAYER_ACTION_LOG_MSG", "VK_DBG_LAYER_ACTION_BREAK"),
	}
	info.PpEnabledLayerNames, info.EnabledLayerCount = cStrings(layer)
	info.PpEnabledExtensionNames, info.EnabledExtensionCount = cStrings(vk.ExtLayerSettingsExtensionName)
	vk.Extend(info, vk.LayerSettingsCreateInfoEXT{SettingCount: uint32(len(all)), PSettings: &all[0]}.New())
}

func cStrings(all ...string) (list **byte, count uint32) {
	pointers := make([]*byte, len(all))
	for i, s := range all {
		pointers[i] = ffi.CString(s)
	}
	return unsafe.SliceData(pointers), uint32(len(all))
}

// enumerate calls a command that lists things twice: for their number, and then for them.
func enumerate[T any](list func(count *uint32, into *T) error) ([]T, error) {
	var count uint32
	if err := list(&count, nil); err != nil || count == 0 {
		return nil, err
	}
	all := make([]T, count)
	err := list(&count, &all[0])
	return all[:count], err
}
