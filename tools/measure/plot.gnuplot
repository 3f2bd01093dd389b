# Draws what `speed --points` wrote:  gnuplot -c tools/measure/plot.gnuplot points.tsv > docs/compile-time.svg
set terminal svg size 760,460 font "sans-serif,13" background "white"
set logscale xy
set grid
set key top left
set xlabel "Size of the module's text (kB)"
set ylabel "Compile time (ms)"
plot ARG1 using ($2 / 1000):($5 / 1000) with points pointtype 8 pointsize 0.5 linecolor "#d55e00" title "LLVM 22", \
     ARG1 using ($2 / 1000):($4 / 1000) with points pointtype 4 pointsize 0.4 linecolor "#009e73" title "ACO", \
     ARG1 using ($2 / 1000):($3 / 1000) with points pointtype 7 pointsize 0.4 linecolor "#0072b2" title "libamdgcn"
