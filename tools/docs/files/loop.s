        s_mov_b32 s0, 10                ; comments also begin with // or #, or stand in /* */
again:  v_add_f32 v0, -|v0|, 0.5        // the first form that fits: here VOP3
        s_sub_u32 s0, s0, lit(1)        // lit() keeps a literal that could be inline
        s_cbranch_scc0 again
        s_endpgm
