# Finds the LLVMs that get a plugin, and says what Cargo is to make for them. The top meson.build links the parts.

fs = import('fs')
wanted = get_option('llvm_plugin').disable_auto_if(meson.is_subproject())
wanted = wanted.require(host_machine.system() == 'linux' and not meson.is_cross_build(),
  error_message: 'the plugin needs a native build for Linux',
)

llvm_configs = {}
libclang = ''
foreach major : wanted.allowed() ? ['15', '19', '22'] : []
  foreach name : ['llvm-config-' + major, 'llvm-config']
    config = find_program(name, version: ['>=' + major, '<@0@'.format(major.to_int() + 1)], required: false)
    if not config.found()
      continue
    endif
    facts = run_command(config, '--includedir', '--libdir', '--targets-built', '--shared-mode', check: false).stdout().split('\n')
    if facts.length() > 3 and fs.exists(facts[0] / 'llvm/Target/TargetMachine.h') and facts[2].contains('AMDGPU') and facts[3] == 'shared'
      llvm_configs += {major: config}
      foreach file : ['libclang.so', 'libclang-@0@.so.1'.format(major)]
        libclang = fs.exists(facts[1] / file) ? facts[1] / file : libclang
      endforeach
      break
    endif
  endforeach
endforeach
wanted = wanted.require(llvm_configs.keys().length() > 0,
  error_message: 'found no LLVM 15, 19 or 22 with its headers and its shared library',
)
wanted = wanted.require(libclang != '', error_message: 'bindgen needs the libclang of one of these LLVMs')
if not wanted.allowed() or not add_languages('cpp', native: false, required: wanted)
  llvm_configs = {}
endif
summary('LLVM plugins', llvm_configs.keys().length() > 0 ? llvm_configs.keys() : ['none'], list_sep: ', ')

# `amdgcn exec` looks here, from its own folder.
plugin_folder = get_option('bindir') / '..' / 'lib' / 'amdgcn'
plugin_exports = meson.current_source_dir() / 'exports.map'
plugin_tests = files('tests/hosts.py')

plugin_outputs = []
plugin_install_dirs = []
plugin_options = []
# Where each adapter is among all of Cargo's outputs.
plugin_adapters = {}
if llvm_configs.keys().length() > 0
  plugin_outputs = ['libamdgcn-llvm-plugin.a', 'libamdgcn-preload.so']
  plugin_install_dirs = [false, plugin_folder]
  plugin_options = ['--libclang', libclang, '--llvm-configs']
  foreach major, config : llvm_configs
    plugin_adapters += {major: rust_outputs.length() + plugin_outputs.length()}
    plugin_outputs += 'adapter-@0@.o'.format(major)
    plugin_install_dirs += false
    plugin_options += config.full_path()
  endforeach
endif
