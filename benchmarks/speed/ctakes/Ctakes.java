import com.sun.management.OperatingSystemMXBean;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import opennlp.tools.parser.ParseSampleStream;
import opennlp.tools.parser.ParserModel;
import opennlp.tools.parser.chunking.Parser;
import opennlp.tools.util.ObjectStreamUtils;
import opennlp.tools.util.model.ModelUtil;
import org.apache.ctakes.core.pipeline.PiperFileReader;
import org.apache.ctakes.typesystem.type.textsem.IdentifiedAnnotation;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.analysis_engine.AnalysisEngineDescription;
import org.apache.uima.analysis_engine.metadata.FixedFlow;
import org.apache.uima.fit.factory.AnalysisEngineFactory;
import org.apache.uima.fit.factory.JCasFactory;
import org.apache.uima.fit.util.JCasUtil;
import org.apache.uima.jcas.JCas;

/**
 * Times cTAKES, and reports as the Python workers do:
 * `annotate SAMPLE PIPER TIMED DICTIONARY WARM_UP` or `train SAMPLE`.
 * TIMED is a pattern for the class names of the annotators that count.
 */
public class Ctakes {
  static final OperatingSystemMXBean JVM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  static final String PARSER = "/org/apache/ctakes/constituency/parser/models/sharpacq-3.1.bin";
  static final List<AnalysisEngine> engines = new ArrayList<>();
  static final List<Boolean> counted = new ArrayList<>();
  static long cpu, wall;

  public static void main(String[] arguments) throws Exception {
    PrintStream report = System.out;
    System.setOut(System.err); // cTAKES logs to standard output.
    Path sample = Path.of(arguments[1]);
    report.println(arguments[0].equals("train") ? train(sample) : annotate(sample, arguments));
    System.exit(0);
  }

  static String annotate(Path sample, String[] arguments) throws Exception {
    load(arguments[2], arguments[3], arguments[4]);
    JCas cas = JCasFactory.createJCas();
    process(cas, sample.resolve("first"));
    double firstDone = System.currentTimeMillis() / 1e3;
    process(cas, Path.of(arguments[5])); // One note is too little for the JIT compiler.
    process(cas, sample.resolve("one"));
    double warm = wall / 1e9;
    int found = process(cas, sample.resolve("many"));
    return "{\"first_done\": " + firstDone + ", \"warm_seconds\": " + warm
        + ", \"cpu_seconds\": " + cpu / 1e9 + ", \"found\": " + (found > 0 ? found : null) + "}";
  }

  /** The piper's annotators, as far as the last that is timed. */
  static void load(String piper, String timed, String dictionary) throws Exception {
    PiperFileReader reader = new PiperFileReader();
    reader.getBuilder().set("LookupXml", dictionary);
    reader.loadPipelineFile(piper);
    AnalysisEngineDescription all = reader.getBuilder().getAnalysisEngineDesc();
    List<AnalysisEngineDescription> steps = new ArrayList<>();
    flatten(all, steps);
    steps.forEach(step -> counted.add(step.getImplementationName().matches(".*(" + timed + ").*")));
    for (AnalysisEngineDescription step : steps.subList(0, counted.lastIndexOf(true) + 1)) {
      System.err.println("annotator: " + step.getImplementationName());
      engines.add(AnalysisEngineFactory.createEngine(step));
    }
  }

  static void flatten(AnalysisEngineDescription engine, List<AnalysisEngineDescription> steps)
      throws Exception {
    if (engine.isPrimitive()) {
      steps.add(engine);
      return;
    }
    FixedFlow flow = (FixedFlow) engine.getAnalysisEngineMetaData().getFlowConstraints();
    for (String key : flow.getFixedFlow()) {
      flatten((AnalysisEngineDescription) engine.getDelegateAnalysisEngineSpecifiers().get(key), steps);
    }
  }

  static int process(JCas cas, Path folder) throws Exception {
    int found = 0;
    cpu = wall = 0;
    for (Path note : Files.list(folder).sorted().toList()) {
      cas.reset();
      cas.setDocumentText(Files.readString(note));
      for (int place = 0; place < engines.size(); place++) {
        AnalysisEngine engine = engines.get(place);
        if (counted.get(place)) {
          timed(() -> engine.process(cas));
        } else {
          engine.process(cas);
        }
      }
      for (IdentifiedAnnotation mention : JCasUtil.select(cas, IdentifiedAnnotation.class)) {
        found += mention.getOntologyConceptArr() == null ? 0 : 1;
      }
    }
    return found;
  }

  /** Trains the OpenNLP parser that cTAKES uses, with OpenNLP's default settings. */
  static String train(Path sample) throws Exception {
    var rules = new ParserModel(Ctakes.class.getResourceAsStream(PARSER)).getHeadRules();
    var trees = Files.readAllLines(sample.resolve("many/trees.mrg")).stream()
        .filter(line -> !line.isBlank())
        .map(line -> line.replaceFirst("^\\( ", "(TOP "))
        .toList();
    var parses = new ParseSampleStream(ObjectStreamUtils.createObjectStream(trees));
    timed(() -> Parser.train("en", parses, rules, ModelUtil.createDefaultTrainingParameters()));
    return "{\"cpu_seconds\": " + cpu / 1e9 + "}";
  }

  static void timed(Callable<?> work) throws Exception {
    long cpuBefore = JVM.getProcessCpuTime(), wallBefore = System.nanoTime();
    work.call();
    cpu += JVM.getProcessCpuTime() - cpuBefore;
    wall += System.nanoTime() - wallBefore;
  }
}
