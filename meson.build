project('amdgcn', 'c',
  version: '0.1.0',
  license: 'MIT OR Apache-2.0',
  meson_version: '>= 0.61',
  default_options: ['warning_level=2', 'c_std=c99', 'default_library=both'],
)

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')
python = find_program('python3')

has_tests = get_option('tests') and not meson.is_subproject()
soversion = '0'
libraries = {
  'amdgcn': 'A compiler back end for AMD GPUs',
  'amdgcn-sim': 'An emulator for AMD GPUs',
}

rust_outputs = ['amdgcn', 'amdgcn.o', 'amdgcn-sim.o']
subdir('crates/llvm-plugin')

# One Cargo run makes the program, and an object for each library in which only its C ABI is global.
cargo_target_dir = get_option('cargo_target_dir')
rust = custom_target('rust',
  output: rust_outputs + plugin_outputs,
  depfile: 'rust.d',
  command: [
    python, '-B', files('tools/meson/cargo_build.py'),
    '--cargo', find_program('cargo'),
    '--objcopy', find_program('objcopy'),
    '--profile', get_option('cargo_profile'),
    '--rust-target=' + get_option('cargo_target'),
    '--target-dir', cargo_target_dir == '' ? meson.current_build_dir() / 'cargo' : meson.current_source_dir() / cargo_target_dir,
    '--depfile', '@DEPFILE@',
    '--outputs', '@OUTPUT@',
    '--cc', ' '.join(cc.cmd_array() + get_option('c_link_args')),
  ] + plugin_options,
  console: true,
  install: true,
  install_dir: [get_option('bindir'), false, false] + plugin_install_dirs,
)
amdgcn_program = rust[0]
objects = {'amdgcn': rust[1], 'amdgcn-sim': rust[2]}

if meson.can_run_host_binaries()
  foreach file, way : {
    'amdgcn.1': [get_option('mandir') / 'man1', []],
    'amdgcn.bash': [get_option('datadir') / 'bash-completion/completions', ['--completions=bash']],
    'amdgcn.fish': [get_option('datadir') / 'fish/vendor_completions.d', ['--completions=fish']],
    '_amdgcn': [get_option('datadir') / 'zsh/site-functions', ['--completions=zsh']],
  }
    custom_target(file,
      output: file,
      # Meson would look for the program on the PATH, or before it is built.
      command: ['env', amdgcn_program.full_path(), 'manual', way[1]],
      depends: rust,
      capture: true,
      install: true,
      install_dir: way[0],
    )
  endforeach
endif

# What Rust's standard library needs of the system.
system = [dependency('threads'), cc.find_library('m', required: false), cc.find_library('dl', required: false)]

# Packed relocations make a library 3% smaller. glibc reads them from 2.36 on.
packing = []
if cc.compiles('#include <features.h>\nint recent[__GLIBC_PREREQ(2, 36) ? 1 : -1];', name: 'glibc 2.36')
  packing = cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs')
endif

dependencies = {}
foreach name, description : libraries
  version_script = configure_file(
    input: 'tools/meson/symbols.map.in',
    output: name + '.map',
    configuration: {'VERSION': name.underscorify().to_upper() + '_' + soversion},
  )
  lib = library(name, objects[name],
    version: meson.project_version(),
    soversion: soversion,
    dependencies: system,
    link_args: ['-Wl,--version-script=' + meson.current_build_dir() / name + '.map', '-Wl,--gc-sections'] + packing,
    link_depends: version_script,
    install: true,
  )
  header = 'include' / name + '.h'
  install_headers(header)
  pkgconfig.generate(lib, description: description)
  dependencies += {name: declare_dependency(link_with: lib, include_directories: 'include')}
  meson.override_dependency(name, dependencies[name])

  if has_tests
    test(name + ' exports', python, args: ['-B', files('tools/meson/check_library.py', header), lib])
  endif
endforeach
amdgcn_dep = dependencies['amdgcn']
amdgcn_sim_dep = dependencies['amdgcn-sim']

# They lie beside the program in the build folder, where `amdgcn exec` finds them too.
plugins = []
foreach major, config : llvm_configs
  plugins += shared_module('amdgcn-llvm-' + major, rust[plugin_adapters[major]],
    link_language: 'cpp',
    link_args: [rust[rust_outputs.length()].full_path(), '-Wl,--gc-sections,--no-undefined,--version-script=' + plugin_exports] +
      run_command(config, '--ldflags', '--libs', check: true).stdout().split(),
    link_depends: rust,
    dependencies: system,
    install: true,
    install_dir: plugin_folder,
  )
  if has_tests
    bindir = run_command(config, '--bindir', check: true).stdout().strip()
    test('LLVM ' + major, python, args: ['-B', plugin_tests, amdgcn_program, plugins[-1], bindir],
      suite: 'llvm-plugin',
      timeout: 300,
    )
  endif
endforeach

if has_tests
  subdir('c-tests')
endif
