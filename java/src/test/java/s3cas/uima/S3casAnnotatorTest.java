package s3cas.uima;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.util.List;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_component.CasAnnotator_ImplBase;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.analysis_engine.AnalysisEngineDescription;
import org.apache.uima.analysis_engine.AnalysisEngineProcessException;
import org.apache.uima.analysis_engine.metadata.SofaMapping;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Feature;
import org.apache.uima.cas.Type;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.jcas.cas.FSArray;
import org.apache.uima.jcas.tcas.Annotation;
import org.apache.uima.resource.ResourceInitializationException;
import org.apache.uima.resource.metadata.Capability;
import org.apache.uima.util.XMLInputSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The annotator in an aggregate engine, against the installed {@code s3cas serve}. */
public class S3casAnnotatorTest {
  private static final String TOKEN = "a-token-for-this-test";
  private static final String MAPPING = "s3cas.type.Mapping";
  private static final String NOTE = "\uD83D\uDE42 \"asthma\" \\ <&>\f\r\n\uD83D\uDE42\0 gout";

  private static Process server;
  private static String url;

  /** Adds a Mark that lists the Mappings that it sees. */
  public static class Marker extends CasAnnotator_ImplBase {
    @Override
    public void process(CAS cas) {
      AnnotationFS mark = cas.createAnnotation(type(cas, "example.Mark"), 0, 0);
      mark.setStringValue(feature(mark, "seen"), "\f" + covered(cas, MAPPING));
      cas.addFsToIndexes(mark);
    }
  }

  @BeforeAll
  static void serve() throws IOException {
    ProcessBuilder command = new ProcessBuilder("s3cas", "serve", "--port", "0", "--max-body", "1");
    command.environment().put("S3CAS_TOKEN", TOKEN);
    try {
      server = command.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    } catch (IOException absent) {
      abort("s3cas is not on the PATH");
    }
    String line = server.inputReader().readLine();
    assertTrue(line != null, "`s3cas serve` did not start; is its extra installed?");
    url = line.substring(line.indexOf("http"));
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.destroy();
    }
  }

  @Test
  void earlierAnnotationsStayAndLaterStepsSeeTheResults() throws Exception {
    AnalysisEngine engine = engine(aggregate());
    CAS cas = engine.newCAS();
    cas.setDocumentText(NOTE);
    AnnotationFS earlier = cas.createAnnotation(cas.getAnnotationType(), 0, 2);
    cas.addFsToIndexes(earlier);
    cas.createView("other").setDocumentText("fever");
    engine.process(cas);

    assertEquals(NOTE, cas.getDocumentText());
    assertTrue(select(cas, CAS.TYPE_NAME_ANNOTATION).stream().anyMatch(each -> each == earlier));
    assertEquals(
        List.of("\f[]", "\f[asthma, gout]"),
        select(cas, "example.Mark").stream().map(mark -> text(mark, "seen")).toList());
    assertEquals("fever", cas.getView("other").getDocumentText());
    Annotation term = select(cas, "s3cas.type.Term").get(0);
    FSArray<?> candidates = (FSArray<?>) term.getFeatureValue(feature(term, "candidates"));
    assertTrue(select(cas, "s3cas.type.Candidate").contains(candidates.get(0)));
  }

  @Test
  void aSecondRunReplacesTheFirstButForReviewedMappings() throws Exception {
    AnalysisEngine engine = engine(aggregate());
    CAS cas = engine.newCAS();
    cas.setDocumentText(NOTE);
    engine.process(cas);
    Annotation asthma = select(cas, MAPPING).get(0);
    asthma.setStringValue(feature(asthma, "method"), "reviewed");
    asthma.setStringValue(feature(asthma, "conceptId"), "chosen");
    engine.process(cas);
    assertEquals(List.of("asthma", "gout"), covered(cas, MAPPING));
    assertEquals("chosen", text(select(cas, MAPPING).get(0), "conceptId"));
  }

  @Test
  void aMappedViewIsTheOneAnnotated() throws Exception {
    AnalysisEngineDescription aggregate = aggregate();
    var factory = UIMAFramework.getResourceSpecifierFactory();
    Capability capability = factory.createCapability();
    capability.setInputSofas(new String[] {"plain"});
    aggregate.getAnalysisEngineMetaData().setCapabilities(new Capability[] {capability});
    SofaMapping mapping = factory.createSofaMapping();
    mapping.setComponentKey("s3cas");
    mapping.setAggregateSofaName("plain");
    aggregate.setSofaMappings(new SofaMapping[] {mapping});
    AnalysisEngine engine = engine(aggregate);
    CAS cas = engine.newCAS();
    cas.createView("plain").setDocumentText(NOTE);
    engine.process(cas);
    assertEquals(List.of("asthma", "gout"), covered(cas.getView("plain"), MAPPING));
    assertEquals(List.of(), covered(cas, MAPPING));
  }

  @Test
  void aRefusedDocumentCostsNoOther() throws Exception {
    AnalysisEngine engine = engine(aggregate());
    CAS cas = engine.newCAS();
    cas.setDocumentText("secret ".repeat(200_000));
    String problem =
        cause(assertThrows(AnalysisEngineProcessException.class, () -> engine.process(cas)));
    assertTrue(problem.contains("--max-body") && !problem.contains("secret"), problem);
    for (String text : List.of("", "gout")) {
      cas.reset();
      cas.setDocumentText(text);
      engine.process(cas);
      assertEquals(text, String.join("", covered(cas, MAPPING)));
    }
  }

  @Test
  void aWrongTokenIsRefusedAtStartAndNotShown() throws Exception {
    AnalysisEngineDescription aggregate = aggregate();
    set(aggregate, "Token", "");
    set(aggregate, "Url", url + "/a-wrong-token");
    String problem =
        cause(assertThrows(ResourceInitializationException.class, () -> engine(aggregate)));
    assertTrue(problem.contains("401"), problem);
    assertFalse(problem.contains("a-wrong-token"), problem);
  }

  private static AnalysisEngineDescription aggregate() throws Exception {
    var source = new XMLInputSource(S3casAnnotatorTest.class.getResource("/Aggregate.xml"));
    var aggregate = UIMAFramework.getXMLParser().parseAnalysisEngineDescription(source);
    set(aggregate, "Url", url);
    set(aggregate, "Token", TOKEN);
    return aggregate;
  }

  private static void set(AnalysisEngineDescription aggregate, String name, String value)
      throws Exception {
    var step = aggregate.getDelegateAnalysisEngineSpecifiers().get("s3cas");
    var about = ((AnalysisEngineDescription) step).getAnalysisEngineMetaData();
    about.getConfigurationParameterSettings().setParameterValue(name, value);
  }

  private static AnalysisEngine engine(AnalysisEngineDescription aggregate) throws Exception {
    return UIMAFramework.produceAnalysisEngine(aggregate);
  }

  private static String cause(Throwable error) {
    return error instanceof IOException ? error.getMessage() : cause(error.getCause());
  }

  private static Type type(CAS cas, String name) {
    return cas.getTypeSystem().getType(name);
  }

  private static Feature feature(AnnotationFS annotation, String name) {
    return annotation.getType().getFeatureByBaseName(name);
  }

  private static String text(AnnotationFS annotation, String name) {
    return annotation.getStringValue(feature(annotation, name));
  }

  private static List<Annotation> select(CAS cas, String typeName) {
    return cas.<Annotation>select(type(cas, typeName)).asList();
  }

  private static List<String> covered(CAS cas, String typeName) {
    return select(cas, typeName).stream().map(Annotation::getCoveredText).toList();
  }
}
