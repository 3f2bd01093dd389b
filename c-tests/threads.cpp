// The header in C++, and two promises: the same input gives the same code on any thread, after any earlier compile;
// and several threads may read one result.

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

std::string object_of(const amdgcn_result *result)
{
    size_t size;
    const void *elf = amdgcn_result_elf(result, &size);
    return {static_cast<const char *>(elf), size};
}

class Worker {
public:
    explicit Worker(const amdgcn_chip *chip)
        : builder(amdgcn_builder_create(chip, nullptr), amdgcn_builder_destroy),
          compiler(amdgcn_compiler_create(chip, nullptr), amdgcn_compiler_destroy)
    {
    }

    Owned<amdgcn_result> example(const inputs &inputs)
    {
        amdgcn_builder_reset(builder.get());
        build_shader(builder.get(), &inputs);
        return compile();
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
        compile();
    }

private:
    Owned<amdgcn_result> compile()
    {
        amdgcn_error error;
        Owned<amdgcn_result> result(amdgcn_compile(compiler.get(), builder.get(), &error), amdgcn_result_destroy);
        if (!result)
            throw std::runtime_error(error.message);
        return result;
    }

    Owned<amdgcn_builder> builder;
    Owned<amdgcn_compiler> compiler;
};

bool always_gives(const amdgcn_result *shared, const amdgcn_chip *chip, const inputs &inputs, uint32_t thread)
{
    // A result makes its object when it is first asked, so the threads race for that.
    const std::string expected = object_of(shared);
    Worker worker(chip);
    for (uint32_t round = 0; round < 20; round++) {
        worker.something_else(7 * round + thread);
        if (object_of(worker.example(inputs).get()) != expected)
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
    const Owned<amdgcn_result> shared = Worker(chip).example(inputs);

    std::vector<std::future<bool>> threads;
    for (uint32_t thread = 0; thread < 4; thread++)
        threads.push_back(std::async(std::launch::async, always_gives, shared.get(), chip, inputs, thread));
    for (auto &thread : threads)
        if (!thread.get()) {
            std::cerr << "build " << amdgcn_build_id() << " gave two different objects for one shader\n";
            return 1;
        }
}
