// The header in C++, and the promise that the same input gives the same code on any thread, after any earlier compile.

extern "C" {
#include "../examples/shader.h"
}

#include <future>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T *)>;

class Worker {
public:
    explicit Worker(const amdgcn_chip *chip)
        : builder(amdgcn_builder_create(chip, nullptr), amdgcn_builder_destroy),
          compiler(amdgcn_compiler_create(chip, nullptr), amdgcn_compiler_destroy)
    {
    }

    std::string example(const inputs &inputs)
    {
        amdgcn_builder_reset(builder.get());
        build_shader(builder.get(), &inputs);
        return object();
    }

    // Leaves other things in the builder's and the compiler's memory.
    void something_else(uint32_t length)
    {
        amdgcn_builder *b = builder.get();
        amdgcn_builder_reset(b);
        amdgcn_begin_function(b, "other", AMDGCN_STAGE_VS, 64);
        amdgcn_value value = amdgcn_add_arg(b, AMDGCN_F32, AMDGCN_ARG_VGPR);
        for (uint32_t i = 0; i < length; i++)
            value = amdgcn_build_op3(b, AMDGCN_OP_FMA, value, value, amdgcn_const_f32(b, i));
        amdgcn_build_export(b, AMDGCN_TARGET_POS0, &value, 1, AMDGCN_EXPORT_DONE);
        amdgcn_build_return(b, nullptr, 0);
        object();
    }

private:
    std::string object()
    {
        amdgcn_error error;
        Owned<amdgcn_result> result(amdgcn_compile(compiler.get(), builder.get(), &error), amdgcn_result_destroy);
        if (!result)
            throw std::runtime_error(error.message);
        size_t size;
        const void *elf = amdgcn_result_elf(result.get(), &size);
        return {static_cast<const char *>(elf), size};
    }

    Owned<amdgcn_builder> builder;
    Owned<amdgcn_compiler> compiler;
};

bool always_gives(const std::string &expected, const amdgcn_chip *chip, const inputs &inputs, uint32_t thread)
{
    Worker worker(chip);
    for (uint32_t round = 0; round < 20; round++) {
        worker.something_else(7 * round + thread);
        if (worker.example(inputs) != expected)
            return false;
    }
    return true;
}

} // namespace

int main(int argc, char **argv)
{
    const amdgcn_chip *chip = amdgcn_chip_find(argc > 1 ? argv[1] : "gfx1030", nullptr);
    const inputs inputs = lay_out_inputs(chip);
    const Owned<amdgcn_layout> layout(inputs.layout, amdgcn_layout_destroy);
    const std::string expected = Worker(chip).example(inputs);

    std::vector<std::future<bool>> threads;
    for (uint32_t thread = 0; thread < 4; thread++)
        threads.push_back(std::async(std::launch::async, always_gives, expected, chip, inputs, thread));
    for (auto &thread : threads)
        if (!thread.get()) {
            std::cerr << "build " << amdgcn_build_id() << " gave two different objects for one shader\n";
            return 1;
        }
}
